/* Spends known amounts of CPU time, on two threads, and then sleeps. */
#include "program.h"
#include <poll.h>
#include <pthread.h>
#include <time.h>

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

FRAME void spin(double seconds) {
  for (double end = cpu_seconds() + seconds; cpu_seconds() < end;)
    for (volatile int i = 0; i < 200000; i++) {}
}

FRAME void heavy(void) { spin(0.6); }
FRAME void light(void) { spin(0.2); }

FRAME void *worker(void *unused) {
  spin(0.4);
  return unused;
}

/* poll fails if a signal interrupts it, whatever SA_RESTART says. */
FRAME void asleep(void) { CHECK(poll(NULL, 0, 200) == 0); }

int main(void) {
  pthread_t thread;
  start_at(MPI_THREAD_FUNNELED);
  CHECK(pthread_create(&thread, NULL, worker, NULL) == 0);
  heavy();
  light();
  asleep();
  pthread_join(thread, NULL);
  return MPI_Finalize();
}
