/* Mixes a thread's Python frames into its native stack. They hold still while the thread is in an MPI call, in a
 * signal handler or blocked, with or without the interpreter's lock. The interpreter is never called. */
#pragma once

#include <pthread.h>

#include "unwind.h"

/* Marks those of a walk's frames that are no instruction. The other bits are a frame's address in object 0. */
#define PYTHON_FRAME ((uintptr_t)0xa5 << 56)

INLINE bool is_python_frame(uintptr_t frame) { return frame >> 56 == PYTHON_FRAME >> 56; }

/* Adds frames and witnesses to a finished walk of any thread, and tells whether it did. Needs the log's lock.
 * Safe in a signal handler, and never faults. */
bool python_add_frames(struct walk *walk, pthread_t thread);
