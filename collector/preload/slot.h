/* What trampoline.h lays out for each exported MPI function, in the section waitall_slots. */
#pragma once

struct slot {
  void *target;
  const char *name;
  const void *trampoline;
};
