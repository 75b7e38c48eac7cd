/* Spends known amounts of CPU time, on two threads, and then sleeps. */
#include "spin.h"
#include <poll.h>
#include <pthread.h>

FRAME void burn(const char *part, double seconds) {
  spin(seconds);
  end_part(part);
}

FRAME void heavy(void) { burn(__func__, 0.6); }
FRAME void light(void) { burn(__func__, 0.2); }
FRAME void aside(void) { burn(__func__, 0.4); }

static void *worker(void *unused) {
  begin_part();
  aside();
  return unused;
}

/* poll fails if a signal interrupts it, whatever SA_RESTART says. */
FRAME void asleep(void) { CHECK(poll(NULL, 0, 200) == 0); }

int main(void) {
  pthread_t thread;
  start_at(MPI_THREAD_FUNNELED);
  CHECK(pthread_create(&thread, NULL, worker, NULL) == 0);
  begin_part();
  heavy();
  light();
  asleep();
  pthread_join(thread, NULL);
  return MPI_Finalize();
}
