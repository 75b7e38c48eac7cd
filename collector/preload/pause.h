/* Whether the user has recording off: by a signal, by MPI_Pcontrol, or outside a window of time. */
#pragma once

#include "process.h"

void pause_start(void);
/* Begins a new log in the present state. */
void pause_prepare(void);

/* These are safe in a signal handler. */
EXPORTED void waitall_set_paused(bool paused);
EXPORTED void waitall_check_window(void);
bool pause_has_occurred(void);
/* The kernel's count of the process's CPU time since the log began, outside pauses. */
uint64_t recorded_cpu_ns(void);

INLINE bool is_paused(void) {
  if (UNLIKELY(waitall_process.has_window)) waitall_check_window();
  return waitall_process.paused;
}
