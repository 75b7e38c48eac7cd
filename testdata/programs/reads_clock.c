/* Spends 0.2 s reading the clock, which the kernel serves from the vDSO, code that has no file. */
#include "spin.h"

FRAME void watch(void) {
  struct timespec now;
  FOR_CPU_SECONDS(0.2)
    for (int i = 0; i < 20000; i++) clock_gettime(CLOCK_MONOTONIC, &now);
  end_part(__func__);
}

int main(void) {
  start();
  begin_part();
  watch();
  return MPI_Finalize();
}
