/* A library for bypass_host.c. */
#include "program.h"

int whose(void) { return 1; }

static int (*volatile barrier)(MPI_Comm) = MPI_Barrier;

/* Returns 1 if its own `whose` is the one called. */
FRAME int entry(void) {
  start();
  ECHO(4);
  barrier(WORLD);
  MPI_Finalize();
  return whose();
}

#ifdef RUNS_WHEN_LOADED
__attribute__((constructor)) FRAME static void when_loaded(void) { entry(); }
#endif
