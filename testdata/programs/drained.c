/* Queues 50 messages on each of three communicators in turn, and drains each between two samples. */
#include "program.h"
#include <unistd.h>

int main(void) {
  start();
  for (int round = 0; round < 3; round++) {
    MPI_Comm copy;
    MPI_Request sends[50];
    int flag, value = 0;
    MPI_Comm_dup(WORLD, &copy);
    for (int i = 0; i < 50; i++) MPI_Isend(&rank, 1, MPI_INT, rank, 0, copy, &sends[i]);
    usleep(30000);
    MPI_Iprobe(rank, 0, copy, &flag, MPI_STATUS_IGNORE);
    for (int i = 0; i < 50; i++) MPI_Recv(&value, 1, MPI_INT, rank, 0, copy, MPI_STATUS_IGNORE);
    MPI_Waitall(50, sends, MPI_STATUSES_IGNORE);
    if (round == 1) MPI_Comm_free(&copy);
  }
  return MPI_Finalize();
}
