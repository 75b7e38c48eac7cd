/* A thread's account of its time without a core. */
#pragma once

#include "sample.h"

struct thread;

struct off_cpu {
  bool is_counted;
  /* Totals are in nanoseconds since the account began. */
  uint64_t began_ns, began_delay_ns;
  int64_t slept, waited, delay, stolen, placed_sleep, placed_wait;
  /* The parts of the unplaced waiting that followed a sleep, and a yield. The thread adds to the last without its lock. */
  int64_t woken;
  _Atomic int64_t yielded;
  /* The last reading, and the count of sleeps when that was last read. */
  uint64_t read_ns, read_cpu_ns, sleeps;
  /* What was stolen beyond the total when the thread last slept, by each of the last few readings. */
  int64_t stolen_before, excess[4];

  /* The sleep in which it was last seen, while it is not known how that ended. */
  bool is_asleep, is_long;
  struct sample sleep;
  uint64_t first_seen_ns;
  /* The samples taken since, which have to follow it. */
  struct sample later[16];
  size_t later_count;
  /* The stacks of its latest short sleeps. */
  uint64_t short_sleeps[16];
};

/* One instant on a thread's clocks. */
struct off_cpu_reading {
  uint64_t delay_ns, cpu_ns, now_ns;
};

/* Begins the calling thread's account: when it was created, or for 0 now. */
void off_cpu_start(struct thread *thread, uint64_t created_ns);
struct off_cpu_reading off_cpu_read(const struct thread *thread);

/* The rest need the thread's lock, and that it has been announced if anything is to be written. */

/* Adds a reading, and the sleep that was seen at that instant, if any. */
void off_cpu_update(struct thread *thread, struct off_cpu_reading reading, const struct sample *seen);
/* Tells that the thread has not run since it was seen asleep. */
void off_cpu_prolong(struct thread *thread, uint64_t now_ns);
/* Whether the sleep has gone on for long enough to be given another sample. */
bool off_cpu_is_due(const struct off_cpu *account, uint64_t now_ns);
/* Writes what is known of the sleep so far. */
void off_cpu_write_sleep(struct thread *thread);
/* Leaves out all that is not yet written, for a pause. */
void off_cpu_skip(struct thread *thread, struct off_cpu_reading reading);
/* Writes a sample of CPU time or of a yield, in its turn, with the time waited for a core since the last of its kind. */
void off_cpu_add_sample(struct thread *thread, struct sample sample, bool is_yielding);
/* How much a sample of a yield would get. Needs no lock, as a hint. */
uint64_t off_cpu_yielded(const struct off_cpu *account);

/* These take out what no sample has had. */
uint64_t off_cpu_take_wait(struct off_cpu *account);
struct sample off_cpu_take_sleep(struct off_cpu *account);
/* Whether so much sleep has gone unseen that it is not to be expected in the next that is seen. */
bool off_cpu_has_stale_sleep(const struct off_cpu *account, uint64_t gap_ns);
/* Brings the account up to date without the watcher, for the end of the thread or the process. */
void off_cpu_settle(struct thread *thread);
