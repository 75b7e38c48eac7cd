/* Each route ends in one MPI_Bcast, which it reaches by tail calls. */
#include <mpi.h>

#include "routes.h"

volatile int sink;

KEEP int direct(int *v) { return BCAST(v); }
KEEP static int third(int *v) { return BCAST(v); }
KEEP static int second(int *v) { return third(v + 1); }
KEEP int chain(int *v) { return second(v + 1); }
KEEP int stays(int *v) {
  BCAST(v);
  return sink;
}
KEEP int mid_stack(int *v) { return stays(v + 1); }
static inline __attribute__((always_inline)) int inlined(int *v) { return BCAST(v + 2); }
KEEP int inlines(int *v) { return inlined(v); }
KEEP int to_library(int *v) { return in_library(v + 1); }

KEEP int left(int *v) { return direct(v + 1); }
KEEP int right(int *v) { return direct(v + 2); }
KEEP int forks(int *v) {
  if (sink) return left(v);
  return right(v + 1);
}
int (*volatile pointer)(int *) = chain;
KEEP int by_pointer(int *v) { return pointer(v); }
KEEP int maybe_pointer(int *v) {
  if (sink) return left(v);
  return pointer(v + 1);
}
KEEP int chooses(int *v) {
  if (sink) return MPI_Barrier(MPI_COMM_WORLD);
  return direct(v);
}

KEEP void spin(long n) {
  while (n--) sink = 0;
}
KEEP void computes(long n) { spin(2 * n); }

int main(int argc, char **argv) {
  int v[16] = {0};
  MPI_Init(&argc, &argv);
  direct(v);
  chain(v);
  mid_stack(v);
  inlines(v);
  other_file(v);
  in_library(v);
  to_library(v);
  chooses(v);
  forks(v);
  by_pointer(v);
  maybe_pointer(v);
  for (double start = MPI_Wtime(); MPI_Wtime() < start + 0.1;) computes(20000000);
  MPI_Finalize();
  return 0;
}
