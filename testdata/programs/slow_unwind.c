/* No MPI. Computes under a stack whose rules take many sampling intervals to follow. */
#include <stdio.h>

static volatile unsigned long steps;

__attribute__((noinline)) void compute(void) {
  while (steps < 100000000) steps++;
}

__attribute__((noinline)) void descend(int levels) {
  __asm__ volatile(".rept 20000\n.cfi_escape 0\n.endr"); /* DW_CFA_nop */
  if (levels > 0) descend(levels - 1);
  else compute();
}

int main(void) {
  descend(900);
  printf("%lu steps\n", steps);
  return 0;
}
