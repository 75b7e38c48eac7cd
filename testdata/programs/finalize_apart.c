/* Two ranks. Rank 1 reaches MPI_Finalize half a second after rank 0. */
#include "program.h"
#include <unistd.h>

FRAME void early(void) { MPI_Finalize(); }

FRAME void tardy(void) {
  usleep(500000);
  MPI_Finalize();
}

int main(void) {
  start();
  MPI_Barrier(WORLD);
  (rank == 0 ? early : tardy)();
  return 0;
}
