/* One rank. Twice descends far past the depth limit, with a call at each level. In the second descent,
 * one level passes through `detour`, which is in the stack of as many calls as the limit allows. */
#include "program.h"

enum { LEVELS = 5000, DETOUR_AT = 3000 };

void descend(int level, int detour_at);

FRAME void detour(int level) { descend(level, -1); }

FRAME void descend(int level, int detour_at) {
  MPI_Barrier(MPI_COMM_SELF);
  if (level == detour_at) detour(level + 1);
  else if (level < LEVELS) descend(level + 1, detour_at);
}

int main(void) {
  start();
  descend(1, -1);
  descend(1, DETOUR_AT);
  return MPI_Finalize();
}
