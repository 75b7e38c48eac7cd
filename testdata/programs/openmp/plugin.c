/* Returns 3 only if its region, its threads' numbers and its barrier are all of one runtime. */
#include <omp.h>

int team(void) {
  _Atomic int sum = 0;
  int seen = 0;
#pragma omp parallel num_threads(3)
  {
    sum += omp_get_thread_num();
#pragma omp barrier
#pragma omp master
    seen = sum;
  }
  return seen;
}
