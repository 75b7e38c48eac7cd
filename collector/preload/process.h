/* The state of recording in this process. */
#pragma once

#include <limits.h>

#include "base.h"

#define LONGEST_SETTINGS 2048

struct process {
  /* False outside collect, and once recording has had to stop. */
  volatile bool active;
  bool trace_mpi;
  volatile bool paused; /* see pause.h */
  bool started_paused, has_window;
  uint64_t interval_ns; /* between clock samples; 0 for none */
  /* Counts unloadings of libraries, after which an address may mean other code. */
  _Atomic uint64_t unloads;
  _Atomic uint64_t changes; /* see process_changed */
  bool has_rank;
  /* Set in a child forked once MPI was in use, whose log lacks what the wrappers defined in its parent's. */
  bool has_parents_mpi;
  char experiment[PATH_MAX];
};

extern EXPORTED struct process waitall_process;

/* Follows a change to anything that call_begin depends on. An ordinary call checks only that there was none. */
INLINE void process_changed(void) { waitall_process.changes++; }

/* Set while the collector works for itself in other libraries' code, whose frames no sample should show. */
extern __thread volatile bool at_own_work __attribute__((tls_model("initial-exec")));

/* A stretch of such work that no signal handler interrupts, and that leaves errno as it was. */
struct own_work {
  uint64_t signals;
  int saved_errno;
  bool was_at_own_work;
};

struct own_work own_work_begin(void);
void own_work_end(struct own_work work);

/* Reads the settings and adopts the calling thread, the first time. Libraries' constructors may
 * need the collector before its own has run. */
void process_start(void);

/* Completes the log, before the process ends or calls exec. Recording goes on, and this may come again. */
void process_end(void);
/* The same for an end that is not in order, and for one that was announced and did not come. */
enum ending { END_IN_ORDER, END_FORCED, END_FAILED };
void process_note_ending(enum ending ending);

/* False in a child of vfork or clone, which must leave our state alone: it is the parent's. */
bool process_is_own(void);

/* Returns an integer of WAITALL_SETTINGS. */
EXPORTED uint64_t waitall_setting(const char *key, uint64_t otherwise);

/* Stops recording, and marks the log. */
EXPORTED void waitall_out_of_memory(void);

/* Tells the user on standard error. Safe in a signal handler. */
EXPORTED void waitall_warn(const char *what, const char *detail);
