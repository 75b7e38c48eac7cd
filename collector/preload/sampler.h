/* Clock samples, from a timer on each thread's CPU time. */
#pragma once

#include "thread.h"

void sampler_install(void);
/* These act on the calling thread. */
void sampler_start(struct thread *thread, bool is_main);
void sampler_stop(struct thread *thread);
/* Leaves a note if the thread has used much CPU time since its last sample. */
void sampler_check(const struct thread *thread);
/* Charges them to the call in progress, or drops them if that is not recorded. */
EXPORTED void waitall_place_held_samples(struct thread *thread);
