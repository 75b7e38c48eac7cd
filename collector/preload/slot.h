/* What trampoline.h lays out for each exported MPI function, in the section waitall_slots.
 * The slot of PMPI_X follows that of MPI_X. */
#pragma once

#include "base.h"

struct slot {
  void *target;
  const char *name;
  const void *trampoline;
  void *original; /* the library's function, once lookups in the library find the trampoline; see bypass.c */
};

extern HIDDEN struct slot __start_waitall_slots[], __stop_waitall_slots[];

#define EACH_SLOT(slot) for (struct slot *slot = __start_waitall_slots; slot < __stop_waitall_slots; slot++)

/* Returns the slot of PMPI_X, given either name, or NULL. Calls no other library unless the name looks like MPI's. */
struct slot *profiling_slot(const char *name);
