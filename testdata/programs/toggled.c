/* Sends 1, 2 and 4 messages in three phases. Between them it raises SIGUSR2, or with an argument
 * sleeps for that many seconds. */
#include "program.h"
#include <signal.h>
#include <unistd.h>

FRAME void first(void) { ECHO(1); }
FRAME void second(void) { for (int i = 0; i < 2; i++) ECHO(1); }
FRAME void third(void) { for (int i = 0; i < 4; i++) ECHO(1); }

static void turn(const char *seconds) {
  if (seconds) sleep((unsigned)atoi(seconds));
  else raise(SIGUSR2);
}

int main(int argc, char **argv) {
  start();
  first();
  turn(argc > 1 ? argv[1] : NULL);
  second();
  turn(argc > 1 ? argv[1] : NULL);
  third();
  return MPI_Finalize();
}
