/* Rank 1 leaves 40 messages waiting on the world, and then 70 on a duplicate that it frees. */
#include <mpi.h>

static void pile_up(MPI_Comm comm, int rank, int count) {
  int value = 0;
  if (rank == 0) {
    for (int i = 0; i < count; i++) MPI_Send(&value, 1, MPI_INT, 1, 0, comm);
    MPI_Recv(&value, 1, MPI_INT, 1, 1, comm, MPI_STATUS_IGNORE);
    MPI_Send(&value, 1, MPI_INT, 1, 1, comm);
    MPI_Recv(&value, 1, MPI_INT, 1, 1, comm, MPI_STATUS_IGNORE);
    return;
  }
  /* The reply is posted for before it is sent, and arrives behind the pile. */
  MPI_Request reply;
  int ready = 0;
  MPI_Irecv(&value, 1, MPI_INT, 0, 1, comm, &reply);
  MPI_Send(&ready, 1, MPI_INT, 0, 1, comm);
  MPI_Wait(&reply, MPI_STATUS_IGNORE);
  for (int i = 0; i < count; i++) MPI_Recv(&value, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
  MPI_Send(&ready, 1, MPI_INT, 0, 1, comm);
}

int main(int argc, char **argv) {
  int rank, provided, level;
  MPI_Comm copy;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  pile_up(MPI_COMM_WORLD, rank, 40);
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  pile_up(copy, rank, 70);
  MPI_Comm_free(&copy);
  MPI_Query_thread(&level);
  MPI_Finalize();
  return level != MPI_THREAD_FUNNELED;
}
