/* One rank, which calls MPI_Abort: during a pause, if there is an argument. */
#include "program.h"

int main(int argc, char **argv) {
  (void)argv;
  start();
  if (argc > 1) MPI_Pcontrol(0);
  return MPI_Abort(MPI_COMM_WORLD, 3);
}
