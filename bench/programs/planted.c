/* Two ranks swap a large halo while they compute, and then reduce. Rank 0 has three times the forces of rank 1,
 * and rank 1 twice the sorting. The arguments divide the time of forces, and with 1 share it evenly. */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

#define KEEP __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#define HALO 20000

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

/* By the clock, so that a second run differs by the change alone. */
KEEP static void spin(double seconds) {
  for (double end = now() + seconds; now() < end;)
    for (volatile int i = 0; i < 1000; i++) {}
}

KEEP static void forces(double seconds) { spin(seconds); }
KEEP static void sorting(double seconds) { spin(seconds); }

int main(int argc, char **argv) {
  static double in[HALO], out[HALO];
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double factor = argc > 1 ? atof(argv[1]) : 1, share = argc > 2 && atoi(argv[2]) ? 2 : 3 - 2 * rank;
  for (int step = 0; step < 600; step++) {
    MPI_Request requests[2];
    MPI_Irecv(in, HALO, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, HALO, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
    forces(1.7e-3 * share / factor);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    sorting(0.6e-3 * (1 + rank));
    if (step % 5 == 0) MPI_Allreduce(MPI_IN_PLACE, out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
