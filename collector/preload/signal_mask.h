/* Keeps the sampling signal deliverable in a thread whose program has blocked it, and out of the program's sight. */
#pragma once

#include "thread.h"

/* These act on the calling thread. */

/* Unblocks the signal, and notes whether the program believes it blocked. */
void signal_mask_start(struct thread *thread, bool is_blocked);
/* Makes the kernel's mask what the program believes it to be. */
void signal_mask_stop(struct thread *thread);

/* For the handler of a signal that is not the sampler's. If the program has blocked it, makes it pending again and
 * returns true. */
bool signal_mask_hold(siginfo_t *info, ucontext_t *context);
