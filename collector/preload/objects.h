/* Finds the loaded file that holds an address. */
#pragma once

#include "base.h"

struct object {
  uintptr_t start; /* of its mapping */
  uintptr_t bias;  /* what loading added to its ELF addresses */
  const char *name; /* empty for the executable */
  const uint8_t *frame_index; /* .eh_frame_hdr, or NULL */
  void *dynamic;              /* its dynamic section, or NULL */
};

void objects_start(void);

/* Safe in a signal handler: it never takes the dynamic loader's lock. */
bool object_at(uintptr_t address, struct object *object);

/* Keeps dlclose waiting, so that a thread can read objects that are not on its own stack. Fails while one is unloaded. */
bool objects_hold(void);
void objects_release(void);

/* Where the C library has no lock-free lookup, object_at knows only what was loaded at the last
 * call of this, which is not safe in a signal handler. */
void objects_refresh(void);
