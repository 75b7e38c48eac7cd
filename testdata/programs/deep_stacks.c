/* One rank. Recursion, direct and mutual, and stacks of hundreds and thousands of frames. */
#include "program.h"

FRAME void at_every_level(int levels) {
  if (levels > 1) at_every_level(levels - 1);
  ECHO(1);
}

void pong(int levels);

FRAME void ping(int levels) {
  if (levels > 0) pong(levels - 1);
  else ECHO(2);
}

FRAME void pong(int levels) { ping(levels); }

FRAME void descend(int levels) {
  if (levels > 0) descend(levels - 1);
  else ECHO(4);
}

FRAME void hundreds_deep(void) { descend(200); }
FRAME void thousands_deep(void) { descend(20000); }

int main(void) {
  start();
  for (int i = 0; i < 3; i++) {
    at_every_level(10);
    ping(5);
    hundreds_deep();
    thousands_deep();
  }
  return MPI_Finalize();
}
