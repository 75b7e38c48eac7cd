/* Sends 1, 2 and 4 messages in three phases. Between them it raises SIGUSR2, or with an argument
 * puts the monotonic clock forward by that many seconds, for which it must be linked with -rdynamic. */
#include "program.h"
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static _Atomic int seconds_skipped;

int clock_gettime(clockid_t clock, struct timespec *now) {
  int result = (int)syscall(SYS_clock_gettime, clock, now);
  if (clock == CLOCK_MONOTONIC) now->tv_sec += seconds_skipped;
  return result;
}

FRAME void first(void) { ECHO(1); }
FRAME void second(void) { for (int i = 0; i < 2; i++) ECHO(1); }
FRAME void third(void) { for (int i = 0; i < 4; i++) ECHO(1); }

static void turn(const char *seconds) {
  if (seconds) seconds_skipped += atoi(seconds);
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
