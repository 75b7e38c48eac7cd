#include <mpi.h>

void one(), two();

// The name of Deep<12> takes over 16 KiB.
template <class A, class B> struct Pair {};
template <int N> struct Deep {
  using Type = Pair<typename Deep<N - 1>::Type, typename Deep<N - 1>::Type>;
};
template <> struct Deep<0> {
  using Type = int;
};
template <class T, int Times> __attribute__((noipa)) void lengthy() {
  for (int i = 0; i < Times; i++) MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  one();
  two();
  lengthy<Deep<12>::Type, 5>();
  lengthy<Deep<12>::Type, 7>();
  MPI_Finalize();
}
