/* Four million polls that find nothing. With an argument, the process is then killed. */
#include <signal.h>

#include "program.h"

enum { MILLION = 1000000 };

static MPI_Request request;
static int found;

FRAME static void testing(void) {
  for (int i = 0; i < MILLION && !found; i++) MPI_Test(&request, &found, MPI_STATUS_IGNORE);
}

FRAME static void probing(void) {
  for (int i = 0; i < MILLION && !found; i++) MPI_Iprobe(0, 1, WORLD, &found, MPI_STATUS_IGNORE);
}

FRAME static void alternating(void) {
  for (int i = 0; i < MILLION && !found; i++) {
    MPI_Iprobe(0, 1, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Test(&request, &found, MPI_STATUS_IGNORE);
  }
}

int main(int argc, char **argv) {
  int in, out = 0;
  (void)argv;
  start();
  MPI_Irecv(&in, 1, MPI_INT, 0, 9, WORLD, &request);
  testing();
  probing();
  alternating();
  CHECK(!found);
  if (argc > 1) raise(SIGKILL);
  MPI_Send(&out, 1, MPI_INT, 0, 9, WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
