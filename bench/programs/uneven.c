/* Two ranks that take turns to be late. The argument is the number of steps, of six calls a rank. */
#include <mpi.h>
#include <stdlib.h>

enum { EDGE = 16, SHORT_WORK = 200, LONG_WORK = 2000 };

static __attribute__((noipa)) void work(int amount) {
  for (volatile int i = 0; i < amount; i++) {
  }
}

static __attribute__((noipa)) void exchange(int peer) {
  static double out[EDGE], in[2][EDGE];
  MPI_Request requests[4];
  for (int tag = 0; tag < 2; tag++) MPI_Irecv(in[tag], EDGE, MPI_DOUBLE, peer, tag, MPI_COMM_WORLD, &requests[tag]);
  for (int tag = 0; tag < 2; tag++) MPI_Isend(out, EDGE, MPI_DOUBLE, peer, tag, MPI_COMM_WORLD, &requests[2 + tag]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, steps = argc > 1 ? atoi(argv[1]) : 1000;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 0; step < steps; step++) {
    double mine = step, sum;
    work(rank == 0 ? LONG_WORK : SHORT_WORK);
    exchange(1 - rank);
    work(rank == 1 ? LONG_WORK : SHORT_WORK);
    MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
