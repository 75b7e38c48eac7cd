/* Whether the user has recording off: by a signal, by MPI_Pcontrol, or outside a window of time. */
#pragma once

#include "process.h"

void pause_start(void);

/* These are safe in a signal handler. */
EXPORTED void waitall_set_paused(bool paused);
EXPORTED void waitall_check_window(void);

INLINE bool is_paused(void) {
  if (UNLIKELY(waitall_process.has_window)) waitall_check_window();
  return waitall_process.paused;
}
