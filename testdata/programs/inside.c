/* Runs the collective that the argument names, once, on 1,000 integers. */
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv) {
  static int in[1000], out[1000];
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Init(&argc, &argv);
  if (!strcmp(argv[1], "Bcast")) MPI_Bcast(in, 1000, MPI_INT, 0, MPI_COMM_WORLD);
  if (!strcmp(argv[1], "Allreduce")) MPI_Allreduce(in, out, 1000, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (!strcmp(argv[1], "Barrier")) MPI_Barrier(MPI_COMM_WORLD);
  if (!strcmp(argv[1], "Ibcast")) MPI_Ibcast(in, 1000, MPI_INT, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
