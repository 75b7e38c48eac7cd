/* Gives its report of a crash to the sampler's signal too, as PETSc does. */
#include "parts.h"
#include "spin.h"

static volatile sig_atomic_t received;

static void report(int number) { received += number == SIGURG; }

__attribute__((noipa)) static void work(void) {
  spin(0.1);
  end_part("work");
}

int main(void) {
  start();
  signal(SIGSEGV, report);
  signal(SIGURG, report);
  CHECK(signal(SIGURG, report) == report);
  begin_part();
  work();
  CHECK(received == 0);
  raise(SIGURG);
  CHECK(received == 1);
  return MPI_Finalize();
}
