/* Heap memory for the wrappers. */
#pragma once

#include <stdlib.h>

#include "process.h"

/* Returns zeroed memory. Without it the counts would be wrong, so recording then stops. */
INLINE void *allocate(size_t size) {
  void *memory = calloc(1, size);
  if (!memory) waitall_out_of_memory();
  return memory;
}
