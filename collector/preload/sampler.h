/* Clock samples, from a timer on each thread's CPU time. */
#pragma once

#include "thread.h"

/* Ignored by default, so it cannot kill a program that resets its handlers or calls exec; and it
 * leaves SIGPROF to the program's own profiler. */
#define SAMPLE_SIGNAL SIGURG

/* Whether our handler is installed, and the action that the program believes to be in its place. */
extern volatile bool sampler_has_signal;
extern struct sigaction sampler_hidden_action;

void sampler_install(void);
/* Ends sampling for good. */
void sampler_yield(void);
bool sampler_is_tick(const siginfo_t *info);
/* For our handler, when the signal was really sent: if the hidden action is a handler, yields to that. */
void signal_pass_on(void);

/* These act on the calling thread. The first two need its signals blocked. */
void sampler_start(struct thread *thread);
void sampler_stop(struct thread *thread);
/* The CPU time between these two counts as unsampled. */
void sampler_suspend(struct thread *thread);
void sampler_resume(struct thread *thread);
/* Charges them to the call in progress, or drops them if that is not recorded. */
EXPORTED void waitall_place_held_samples(struct thread *thread);

/* These need the thread's lock, and that it has been announced. The second needs the log's lock too. */
void sampler_write(struct thread *thread, const struct sample *sample);
/* Records the sleep that no sample has had. */
void sampler_write_blocked(struct thread *thread);

/* Starts counting the process's CPU time, for a new log. */
void sampler_prepare(void);
/* Whether the process has used enough CPU time to need a log for that alone. */
bool sampler_needs_log(void);
/* For a process that ends with no log: adds its CPU time to that of the others, and notes when that comes to much. */
void sampler_tally(void);
/* Records what every thread has left unsampled, and the process's Usage. Needs signals blocked. */
void sampler_end(void);
