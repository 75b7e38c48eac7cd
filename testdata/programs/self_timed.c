/* A program with no MPI that does fixed work, and prints the CPU seconds that each part took. */
#include <stdio.h>
#include <time.h>

static volatile double sum;

__attribute__((noipa)) void long_part(void) {
  for (long i = 0; i < 150000000; i++) sum += 1;
}

__attribute__((noipa)) void short_part(void) {
  for (long i = 0; i < 50000000; i++) sum += 2;
}

static void measure(const char *name, void (*part)(void)) {
  clock_t start = clock();
  part();
  printf("%s,%f\n", name, (double)(clock() - start) / CLOCKS_PER_SEC);
}

int main(void) {
  puts("name,seconds");
  measure("long_part", long_part);
  measure("short_part", short_part);
}
