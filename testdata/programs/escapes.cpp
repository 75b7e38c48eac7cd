// Leaves a rejected call from its error handler: by longjmp, or by an exception if given an argument.
#include "spin.h"
#include <csetjmp>

static std::jmp_buf landing;
static bool throws;

static void escape(MPI_Comm *, int *code, ...) {
  if (throws) throw *code;
  std::longjmp(landing, 1);
}

FRAME void rejected() {
  MPI_Send(&rank, 1, MPI_INT, size, 0, WORLD);
  CHECK(!"the handler returned");
}

FRAME void attempt() {
  if (setjmp(landing)) return;
  try {
    rejected();
  } catch (int) {
  }
}

FRAME void deeper(int levels) {
  volatile char padding[512];
  padding[0] = 0;
  if (levels) deeper(levels - 1 + padding[0]);
  else ECHO(8);
}

FRAME void afterwards() { ECHO(4); }

int main(int argc, char **) {
  MPI_Errhandler handler;
  throws = argc > 1;
  start();
  MPI_Comm_create_errhandler(escape, &handler);
  MPI_Comm_set_errhandler(WORLD, handler);
  attempt();
  afterwards();
  attempt();
  deeper(20);
  return MPI_Finalize();
}
