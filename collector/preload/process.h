/* The state of recording in this process. */
#pragma once

#include <limits.h>

#include "base.h"

struct process {
  /* False outside collect, in a forked child, and once recording has had to stop. */
  volatile bool active;
  bool trace_mpi;
  volatile bool paused; /* see pause.h */
  bool started_paused, has_window;
  uint64_t interval_ns; /* between clock samples; 0 for none */
  /* Counts unloadings of libraries, after which an address may mean other code. */
  _Atomic uint64_t unloads;
  _Atomic uint64_t changes; /* see process_changed */
  char experiment[PATH_MAX];
};

extern EXPORTED struct process waitall_process;

/* Follows a change to anything that call_begin depends on. An ordinary call checks only that there was none. */
INLINE void process_changed(void) { waitall_process.changes++; }

/* Set while the collector works for itself in other libraries' code, whose frames no sample should show. */
extern __thread volatile bool at_own_work __attribute__((tls_model("initial-exec")));

/* Reads the settings and adopts the calling thread, the first time. Libraries' constructors may
 * need the collector before its own has run. */
void process_start(void);

/* Returns an integer of WAITALL_SETTINGS. */
EXPORTED uint64_t waitall_setting(const char *key, uint64_t otherwise);

/* Stops recording, and marks the log. */
EXPORTED void waitall_out_of_memory(void);

/* Tells the user on standard error. Safe in a signal handler. */
EXPORTED void waitall_warn(const char *what, const char *detail);
