/* Five broadcasts of 40 bytes from rank 1, amid traffic that is no part of them. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, size, data[10] = {0}, early[3] = {0}, out = 0, in;
  MPI_Request pending;
  MPI_Comm copy;
  MPI_Init(&argc, &argv);
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  MPI_Comm_rank(copy, &rank);
  MPI_Comm_size(copy, &size);
  MPI_Ibcast(early, 3, MPI_INT, 0, copy, &pending);
  if (rank == 1 % size) data[9] = 7;
  for (int i = 0; i < 5; i++) MPI_Bcast(data, 10, MPI_INT, 1 % size, copy);
  /* Under MPIR_CVAR_NOLOCAL, MPICH 5 hangs on MPI_ANY_SOURCE if the message has arrived already. */
  MPI_Sendrecv(&out, 1, MPI_INT, (rank + 1) % size, 2, &in, 1, MPI_INT, (rank + size - 1) % size, 2, copy, MPI_STATUS_IGNORE);
  MPI_Wait(&pending, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return data[9] != 7;
}
