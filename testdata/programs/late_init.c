/* Burns 0.3 s of CPU time before MPI starts, on rank 1 alone, as the launcher's variables tell. */
#include "spin.h"

FRAME void prepare(void) {
  spin(0.3);
  end_part(__func__);
}

int main(void) {
  const char *mine = getenv("PMI_RANK") ? getenv("PMI_RANK") : getenv("PMIX_RANK");
  if (mine && atoi(mine) == 1) begin_part(), prepare();
  start();
  ECHO(1);
  return MPI_Finalize();
}
