/* In each function one thread works while the other waits. Prints how long that one waited, by the wall clock. */
#include "../spin.h"
#include <omp.h>

#define TIMED(statement)                                \
  do {                                                  \
    double start = omp_get_wtime();                     \
    statement;                                          \
    printf("%s,%f\n", name, omp_get_wtime() - start);   \
  } while (0)

static _Atomic int holders;

FRAME void before_barrier(void) { spin(0.15); }
FRAME void holds_critical(void) {
  holders = 1;
  spin(0.15);
}
FRAME void holds_lock(void) {
  holders = 2;
  spin(0.15);
}
FRAME void before_end(void) { spin(0.15); }
FRAME void serial(void) { spin(0.15); }

FRAME void barrier(void) {
  if (omp_get_thread_num()) before_barrier();
#pragma omp barrier
}

FRAME void at_barrier(const char *name) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num()) barrier();
  else TIMED(barrier());
}

FRAME void critical(void) {
#pragma omp critical
  if (!holders) holds_critical();
}

FRAME void at_critical(const char *name) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num()) {
    while (!holders) {}
    TIMED(critical());
  } else {
    critical();
  }
}

FRAME void at_lock(const char *name) {
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num()) {
      while (holders != 2) {}
      TIMED(omp_set_lock(&lock));
    } else {
      omp_set_lock(&lock);
      holds_lock();
    }
    omp_unset_lock(&lock);
  }
}

FRAME void at_end(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num()) before_end();
}

int main(void) {
  at_barrier("at_barrier");
  at_critical("at_critical");
  at_lock("at_lock");
  const char *name = "at_end";
  TIMED(at_end());
  name = "<OMP-idle>";
  TIMED(serial());
  return 0;
}
