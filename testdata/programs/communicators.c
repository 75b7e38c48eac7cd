/* Four ranks use a ring, two halves, short-lived copies of the world, and each its own communicator. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  char out[100] = {0}, in[100];
  MPI_Comm half, ring;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
  MPI_Comm_dup(MPI_COMM_WORLD, &ring);
  MPI_Comm_set_name(half, rank % 2 ? "odd" : "even");
  MPI_Comm_set_name(ring, rank ? "not the lowest's" : "ring");
  for (int step = 0; step < 3; step++) {
    MPI_Request receive, send;
    MPI_Irecv(in, 100, MPI_CHAR, (rank + 3) % 4, 0, ring, &receive);
    MPI_Issend(out, 100, MPI_CHAR, (rank + 1) % 4, 0, ring, &send);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    MPI_Bcast(out, 8 + rank % 2, MPI_CHAR, 0, half);
  }
  for (int step = 0; step < argc + 1; step++) {
    MPI_Comm copy;
    MPI_Comm_dup(ring, &copy);
    MPI_Allreduce(out, in, 5, MPI_BYTE, MPI_BOR, copy);
    MPI_Comm_free(&copy);
  }
  MPI_Barrier(MPI_COMM_SELF);
  MPI_Finalize();
  return 0;
}
