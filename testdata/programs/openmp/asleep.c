/* Both threads of a region sleep, in code that leaves the frame pointer alone. */
#include <unistd.h>

__attribute__((noinline)) void nap(void) {
  if (usleep(200000)) _exit(1);
}

__attribute__((noinline)) void opener(void) {
#pragma omp parallel num_threads(2)
  nap();
}

int main(void) { opener(); }
