/* Opens empty parallel regions of two threads, and prints the median time of one over many batches. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 201, REGIONS = 1000 };

static int by_value(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

int main(void) {
  double seconds[BATCHES];
  for (int batch = 0; batch < BATCHES; batch++) {
    double start = omp_get_wtime();
    for (int i = 0; i < REGIONS; i++) {
#pragma omp parallel num_threads(2)
      __asm__ volatile("");
    }
    seconds[batch] = omp_get_wtime() - start;
  }
  qsort(seconds, BATCHES, sizeof *seconds, by_value);
  printf("ns_per_region %.1f\n", seconds[BATCHES / 2] / REGIONS * 1e9);
  return 0;
}
