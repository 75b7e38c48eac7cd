/* A grid of 2 by 1 that does not wrap around: of four neighbours, one is real. Then a grid of one rank, with none. */
#include "rules.h"

static void collectives(MPI_Comm grid) {
  int out[64] = {0}, in[64], counts[4] = {3, 3, 9, 9}, places[4] = {0, 10, 20, 30};
  MPI_Aint offsets[4] = {0, 40, 80, 120};
  MPI_Datatype types[4] = {MPI_SHORT, MPI_SHORT, MPI_INT, MPI_INT};
  MPI_Request request;
  MPI_Neighbor_allgather(out, 2, MPI_INT, in, 2, MPI_INT, grid);
  MPI_Neighbor_allgatherv(out, 3, MPI_INT, in, counts, places, MPI_INT, grid);
  MPI_Neighbor_alltoall(out, 5, MPI_INT, in, 5, MPI_INT, grid);
  MPI_Neighbor_alltoallv(out, counts, places, MPI_INT, in, counts, places, MPI_INT, grid);
  MPI_Neighbor_alltoallw(out, counts, offsets, types, in, counts, offsets, types, grid);
  MPI_Ineighbor_alltoall(out, 7, MPI_INT, in, 7, MPI_INT, grid, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(void) {
  MPI_Comm pair, alone;
  start();
  MPI_Cart_create(WORLD, 2, (int[]){2, 1}, (int[]){0, 0}, 0, &pair);
  MPI_Cart_create(MPI_COMM_SELF, 2, (int[]){1, 1}, (int[]){0, 0}, 0, &alone);
  collectives(pair);
  collectives(alone);
  MPI_Finalize();
}
