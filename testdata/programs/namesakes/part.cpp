// Compiled from several copies, each with a PART of its own that calls MPI_Barrier so many TIMES from each function.
#include "shared.h"

__attribute__((noipa)) static void step() {
  for (int i = 0; i < TIMES; i++) MPI_Barrier(MPI_COMM_WORLD);
}

namespace {
__attribute__((noipa)) void hidden() { step(); }
}

void PART() {
  hidden();
  shared<int>(TIMES, 0);
}
