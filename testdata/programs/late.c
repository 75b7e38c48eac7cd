/* Two ranks. Once rank 1 is about to receive, rank 0 sleeps 0.3 s before it sends. */
#include "program.h"
#include "stopwatch.h"
#include <unistd.h>

static int token;

FRAME void kept_waiting(void) {
  TIMED(MPI_Sendrecv_replace(&token, 1, MPI_INT, 0, 0, 0, 0, WORLD, MPI_STATUS_IGNORE));
}

FRAME void dawdle(void) {
  usleep(300000);
  TIMED(MPI_Send(&token, 1, MPI_INT, 1, 0, WORLD));
}

int main(void) {
  start();
  if (rank == 0) {
    MPI_Recv(&token, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
    dawdle();
  } else {
    kept_waiting();
  }
  return MPI_Finalize();
}
