/* Rank 0 exchanges with rank 1 alone, which is late. Rank 2 is later still. */
#include "rules.h"

FRAME static void exchange(void) {
  int counts[3] = {rank == 1, rank == 0, 0}, places[3] = {0}, mine = rank, theirs;
  stamp(rank == 0 ? "first" : rank == 1 ? "partner" : "outsider");
  MPI_Alltoallv(&mine, counts, places, MPI_INT, &theirs, counts, places, MPI_INT, WORLD);
  if (rank == 0) stamp("left");
}

int main(void) {
  start();
  MPI_Barrier(WORLD);
  for (int i = 0; i < rank * rank; i++) linger();
  exchange();
  MPI_Finalize();
}
