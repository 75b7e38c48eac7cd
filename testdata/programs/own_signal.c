/* Handles the sampler's signal itself, and must get only the one that it raises. */
#include "spin.h"
#include <signal.h>

static volatile sig_atomic_t received;

static void count(int number) { received += number == SIGURG; }

int main(void) {
  start();
  CHECK(sigaction(SIGURG, &(struct sigaction){.sa_handler = count}, NULL) == 0);
  spin(0.3);
  raise(SIGURG);
  CHECK(received == 1);
  ECHO(8);
  return MPI_Finalize();
}
