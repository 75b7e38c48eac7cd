/* Burns 0.3 s of CPU time before MPI starts, on rank 1 alone, as the launcher's variables tell. */
#include "program.h"
#include <time.h>

FRAME void prepare(void) {
  while (clock() < 0.3 * CLOCKS_PER_SEC)
    for (volatile int i = 0; i < 200000; i++) {}
}

int main(void) {
  const char *mine = getenv("PMI_RANK") ? getenv("PMI_RANK") : getenv("PMIX_RANK");
  if (mine && atoi(mine) == 1) prepare();
  start();
  ECHO(1);
  return MPI_Finalize();
}
