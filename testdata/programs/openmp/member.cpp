// Three threads call MPI from a region of a template's member, and catch an exception there.
#include <mpi.h>
#include <omp.h>

template <class T> struct Grid {
  __attribute__((noinline)) void sweep() const {
#pragma omp parallel num_threads(3)
    try {
      throw omp_get_thread_num();
    } catch (int tag) {
      T value = 0;
      MPI_Sendrecv_replace(&value, 1, MPI_INT, 0, tag, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    }
  }
};

int main() {
  int provided;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  Grid<int>().sweep();
  return MPI_Finalize();
}
