/* Each rank passes 800 bytes to the next 3 times, computes, and joins one MPI_Allreduce of 8 bytes. */
#include <mpi.h>
#include <time.h>

static void compute(void) {
  for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;) {
  }
}

int main(int argc, char **argv) {
  int rank, size;
  double out[100] = {0}, in[100];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int step = 0; step < 3; step++) {
    MPI_Request request;
    MPI_Irecv(in, 100, MPI_DOUBLE, (rank + size - 1) % size, step, MPI_COMM_WORLD, &request);
    MPI_Send(out, 100, MPI_DOUBLE, (rank + 1) % size, step, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  compute();
  MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Finalize();
  return 0;
}
