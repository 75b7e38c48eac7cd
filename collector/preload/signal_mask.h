/* Keeps the sampling signal deliverable in a thread whose program has blocked it, and out of the program's sight. */
#pragma once

#include "thread.h"

/* These act on the calling thread. */

/* Makes the kernel's mask what the program believes it to be, as a new thread or program must inherit it.
 * Returns whether that blocked the signal. */
bool signal_mask_restore(void);
/* Unblocks the signal in a sampled thread, and notes whether it was blocked. */
void signal_mask_take_over(void);

/* For the handler of a signal that is not the sampler's. If the program has blocked it, makes it pending again and
 * returns true. */
bool signal_mask_hold(siginfo_t *info, ucontext_t *context);
