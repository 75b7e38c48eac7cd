/* Each step's communicator has the handle of the last, which was freed, and the ranks in the other order. */
#include "program.h"

int main(void) {
  start();
  for (int step = 0; step < 4; step++) {
    MPI_Comm comm;
    char data[4] = {0};
    int own;
    MPI_Comm_split(WORLD, 0, step % 2 ? -rank : rank, &comm);
    MPI_Comm_rank(comm, &own);
    if (own == 0) MPI_Send(data, step + 1, MPI_BYTE, 1, 0, comm);
    else MPI_Recv(data, step + 1, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    /* Takes the small blocks that were freed with it, so that a stale pointer does not find the next communicator there. */
    for (size_t bytes = 8; bytes < 256; bytes++) {
      void *volatile taken = calloc(1, bytes);
      CHECK(taken && (taken = malloc(bytes)));
    }
  }
  return MPI_Finalize();
}
