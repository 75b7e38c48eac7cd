/* MPI_Isendrecv into more room than the message needs. With an argument, from any source and with any tag. */
#include "rules.h"

static int out[5], in[64];

FRAME static void both_ways(int source, int tag) {
  MPI_Request request;
  MPI_Isendrecv(out, 2 + 3 * rank, MPI_INT, peer, 8, in, 64, MPI_INT, source, tag, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

FRAME static void one_way(void) {
  MPI_Request request;
  MPI_Isendrecv(out, 3, MPI_INT, rank ? MPI_PROC_NULL : 1, 8, in, 64, MPI_INT, rank ? 0 : MPI_PROC_NULL, 8, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
  (void)argv;
  start();
  both_ways(argc > 1 ? MPI_ANY_SOURCE : peer, argc > 1 ? MPI_ANY_TAG : 8);
  if (argc == 1) one_way();
  MPI_Finalize();
}
