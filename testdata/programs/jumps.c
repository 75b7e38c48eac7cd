/* One rank. An error handler leaves its call by JUMP, and the program then sleeps.
 * Prints the seconds from before the call until it had been left. */
#include "program.h"
#include <setjmp.h>
#include <unistd.h>

static sigjmp_buf landing;

FRAME void rejected(MPI_Comm comm) { MPI_Send(&rank, 1, MPI_INT, size, 0, comm); }

static void escape(MPI_Comm *comm, int *code, ...) {
  (void)comm, (void)code;
  JUMP(landing, 1);
}

int main(void) {
  MPI_Errhandler handler;
  start();
  MPI_Comm_create_errhandler(escape, &handler);
  MPI_Comm_set_errhandler(WORLD, handler);
  volatile double began = MPI_Wtime();
  if (!sigsetjmp(landing, 0)) rejected(WORLD);
  printf("%f\n", MPI_Wtime() - began);
  usleep(100000);
  return MPI_Finalize();
}
