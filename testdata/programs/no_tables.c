/* One rank, built without unwind tables. Two callers reach one call at the same stack pointer. */
#include <stdlib.h>

#include "program.h"

FRAME void shared(int bytes) { ECHO(bytes); }

FRAME void left(void) {
  shared(1);
  shared(1);
  ECHO(2);
}

FRAME void right(void) {
  shared(4);
  shared(4);
  ECHO(8);
}

/* Nothing in its code shows the way back to its caller. */
FRAME void last(void) {
  ECHO(16);
  exit(MPI_Finalize());
}

static void (*volatile ending)(void) = last;

int main(void) {
  start();
  for (int i = 0; i < 3; i++) {
    left();
    right();
  }
  ending();
  return 1;
}
