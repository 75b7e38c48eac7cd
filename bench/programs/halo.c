/* The exchange of halo/main.go, for a real MPI library. Its argument is the number of steps. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { EDGE = 16 };

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size, steps = argc > 1 ? atoi(argv[1]) : 100;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int left = (rank + size - 1) % size, right = (rank + 1) % size;
  double mine[EDGE] = {0}, from_left[EDGE], from_right[EDGE], sum;

  MPI_Barrier(MPI_COMM_WORLD);
  double began = MPI_Wtime();
  for (int step = 0; step < steps; step++) {
    MPI_Request requests[4];
    mine[0] = step;
    MPI_Irecv(from_left, EDGE, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(from_right, EDGE, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(mine, EDGE, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(mine, EDGE, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    mine[0] = from_left[0] + from_right[0];
    MPI_Allreduce(mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (sum != 2.0 * step * size) MPI_Abort(MPI_COMM_WORLD, 1);
  }
  if (rank == 0) printf("seconds %f\n", MPI_Wtime() - began);
  MPI_Finalize();
  return 0;
}
