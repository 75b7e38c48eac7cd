/* A program with no MPI that does fixed work, and prints the CPU seconds that each part took. */
#include "parts.h"

static volatile double sum;

__attribute__((noipa)) void long_part(void) {
  for (long i = 0; i < 150000000; i++) sum += 1;
  end_part(__func__);
}

__attribute__((noipa)) void short_part(void) {
  for (long i = 0; i < 50000000; i++) sum += 2;
  end_part(__func__);
}

int main(void) {
  begin_part();
  long_part();
  short_part();
}
