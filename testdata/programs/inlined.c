/* One rank. Functions that the compiler inlines or clones. */
#include "program.h"

#define INLINED static inline __attribute__((always_inline))

INLINED void inner(void) { ECHO(1); }

INLINED void outer(void) {
  inner();
  ECHO(2);
}

FRAME void host(void) {
  outer();
  inner();
}

/* Always called with 16, so gcc emits it as specialised.constprop.0. */
static __attribute__((noinline)) void specialised(int bytes) { ECHO(bytes); }

int main(void) {
  start();
  host();
  specialised(16);
  specialised(16);
  return MPI_Finalize();
}
