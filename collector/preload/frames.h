/* Numbers stacks as paths in a tree of frames, defining each new node in the log.
 * Both functions need the log's lock. */
#pragma once

#include "unwind.h"

/* Returns the innermost frame of a sample's stack. */
uint32_t frame_of(const struct walk *walk);

/* Returns the site of an MPI function, named by a string constant, called from a stack. */
uint32_t site_of(const struct walk *walk, const char *function);
