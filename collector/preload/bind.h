/* Where the preload and the wrappers meet. */
#pragma once

#include "base.h"

struct thread;

/* Finds one of the library's own functions, as dlsym would without us. */
typedef void *lookup(void *library, const char *symbol);

/* What the wrappers export as waitall_wrappers. */
struct wrappers {
  /* Returns NULL, or why these wrappers must not be used with this library. */
  const char *(*connect)(void *library, lookup *find);
  void (*leave_calls)(struct thread *thread, uintptr_t sp);
};

/* Set at the first call that reaches a trampoline. */
extern bool has_seen_mpi;
