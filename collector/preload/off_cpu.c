/* The totals come from clocks, and only their division among stacks from the watcher's looks.
 *
 * Elapsed time, less CPU time and the kernel's count of waiting for a core, is sleep. But a host that takes a virtual
 * machine's core away leaves the same gap, and so does a wait that is still in progress. So a gap is sleep only if
 * the thread's count of sleeps has grown, and is otherwise waiting.
 *
 * The sleep between two looks goes to the stack seen at either, or in halves to both:
 *
 *     looks    |      |      |      |      |      |
 *     thread   ---AAAAAAAAAAAAAAA---b--b---b--b--b--
 *
 * A, which was seen twice, so has its head and its tail, and no more. Sleep with no sighting at either end is in short
 * sleeps like b, which looks at random times find in proportion to their length. It goes to the next short sleep that
 * is seen, if that stack has been seen before; what is left over is <Blocked>.
 *
 * Waiting for a core goes with the next sample of CPU time. But code that yields, or that wakes only to sleep again, waits
 * long and is hardly ever sampled, so its waiting would go to whatever follows. Yields are timed and take samples of their
 * own. Waiting between two looks in which the thread slept, and hardly ran, goes where that sleep goes. */
#include "off_cpu.h"

#include <string.h>
#include <sys/resource.h>

#include "sampler.h"
#include "task.h"

/* Less is left to add up before its cause is looked for. */
#define WORTH_A_READING_NS 100000
/* After this many looks' worth of sleep, all but 1 in 150 runs of short sleeps have been seen. */
#define STALE_AFTER_LOOKS 5
#define HARDLY_RAN 16 /* times less than it waited */
#define LONGEST_SAMPLE_NS 250000000u

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }

static uint64_t count_sleeps(const struct thread *thread) {
  struct rusage usage;
  if (thread != waitall_self) return task_sleeps(thread->tid);
  return getrusage(RUSAGE_THREAD, &usage) == 0 ? (uint64_t)usage.ru_nvcsw : UINT64_MAX;
}

void off_cpu_start(struct thread *thread, uint64_t created_ns) {
  struct off_cpu *account = &thread->off_cpu;
  *account = (struct off_cpu){.is_counted = waitall_process.interval_ns && !thread->is_of_mpi, .began_ns = created_ns};
  if (account->is_counted && !created_ns) {
    struct off_cpu_reading reading = off_cpu_read(thread);
    account->began_ns = reading.now_ns - reading.cpu_ns;
    account->began_delay_ns = reading.delay_ns;
    account->sleeps = count_sleeps(thread);
  }
}

struct off_cpu_reading off_cpu_read(const struct thread *thread) {
  /* In this order, being held up in between can only widen the gap, as a wait in progress does. */
  uint64_t delay_ns = task_delay_ns(thread->tid), cpu_ns = clock_ns(thread->clock);
  return (struct off_cpu_reading){delay_ns, cpu_ns, clock_ns(CLOCK_MONOTONIC_RAW)};
}

/* Takes a gap in which the thread has not slept. Only what outlasts several readings is no wait in progress, which
 * the kernel would count later. */
static void count_stolen(struct off_cpu *account, int64_t gap) {
  account->slept = least(account->slept, gap - account->stolen_before); /* which may have included such a wait */
  int64_t lasting = gap - account->stolen_before - account->slept;
  memmove(account->excess + 1, account->excess, sizeof account->excess - sizeof *account->excess);
  account->excess[0] = lasting;
  for (size_t i = 1; i < COUNT_OF(account->excess); i++) lasting = least(lasting, account->excess[i]);
  account->stolen = account->stolen_before + lasting;
}

static int64_t unplaced_wait(const struct off_cpu *account) { return most(account->waited - account->placed_wait, 0); }

static int64_t wait_while_computing(const struct off_cpu *account) {
  return most(unplaced_wait(account) - account->yielded - account->woken, 0);
}

static void update_totals(struct thread *thread, struct off_cpu_reading reading, bool is_blocked) {
  struct off_cpu *account = &thread->off_cpu;
  int64_t delay = most((int64_t)(reading.delay_ns - account->began_delay_ns), account->delay);
  int64_t gap = (int64_t)(reading.now_ns - account->began_ns - reading.cpu_ns) - delay;
  bool has_slept = is_blocked;
  if (!is_blocked && (account->is_asleep || gap - account->stolen - account->slept > WORTH_A_READING_NS)) {
    uint64_t sleeps = count_sleeps(thread);
    has_slept = account->is_asleep || sleeps != account->sleeps || sleeps == UINT64_MAX;
    account->sleeps = sleeps;
    if (!has_slept) count_stolen(account, gap);
  } else if (!is_blocked) {
    count_stolen(account, least(gap, account->stolen + account->slept));
  }
  if (has_slept) {
    account->stolen_before = account->stolen;
    memset(account->excess, 0, sizeof account->excess);
    account->slept = gap - account->stolen;
  }
  int64_t new_delay = delay - account->delay;
  account->delay = delay;
  account->waited = delay + account->stolen;
  /* The rest of a yield's time was no waiting, as when the process was stopped. */
  account->yielded -= most(account->yielded - unplaced_wait(account), 0);
  if (has_slept && (int64_t)(reading.cpu_ns - account->read_cpu_ns) < new_delay / HARDLY_RAN)
    account->woken += least(new_delay, wait_while_computing(account));
  account->read_ns = reading.now_ns;
  account->read_cpu_ns = reading.cpu_ns;
}

static int64_t unplaced_sleep(const struct off_cpu *account) { return most(account->slept - account->placed_sleep, 0); }

static uint64_t take_woken(struct off_cpu *account, int64_t ns) {
  account->woken -= ns;
  account->placed_wait += ns;
  return (uint64_t)ns;
}

static void add_to_sleep(struct off_cpu *account, int64_t ns) {
  ns = most(least(ns, unplaced_sleep(account)), 0);
  account->sleep.sleep_ns += (uint64_t)ns;
  account->placed_sleep += ns;
}

void off_cpu_write_sleep(struct thread *thread) {
  struct sample *sleep = &thread->off_cpu.sleep;
  if (sleep->sleep_ns || sleep->waitcpu_ns) sampler_write(thread, sleep);
  sleep->sleep_ns = sleep->waitcpu_ns = 0;
}

/* Remembers the stack of a short sleep, and tells whether it was known. */
static bool recurs(struct off_cpu *account) {
  uint64_t *known = account->short_sleeps, stack = (uint64_t)account->sleep.site << 32 | account->sleep.frame;
  size_t at = 0;
  while (at < COUNT_OF(account->short_sleeps) - 1 && known[at] != stack) at++;
  bool was_known = known[at] == stack;
  memmove(known + 1, known, at * sizeof *known);
  known[0] = stack;
  return was_known;
}

/* The sleep is given its tail, and perhaps the sleep that went unseen before it, with the waiting after that. */
static void end_sleep(struct thread *thread, int64_t tail, int64_t unseen) {
  struct off_cpu *account = &thread->off_cpu;
  if (!account->is_asleep) return;
  bool stands_for_unseen = !account->is_long && recurs(account);
  add_to_sleep(account, tail + (stands_for_unseen ? unseen : 0));
  if (stands_for_unseen) account->sleep.waitcpu_ns += take_woken(account, account->woken);
  off_cpu_write_sleep(thread);
  for (size_t i = 0; i < account->later_count; i++) sampler_write(thread, &account->later[i]);
  account->later_count = 0;
  account->is_asleep = false;
}

void off_cpu_update(struct thread *thread, struct off_cpu_reading reading, const struct sample *seen) {
  struct off_cpu *account = &thread->off_cpu;
  int64_t unseen = unplaced_sleep(account), before = account->slept, woken = account->woken;
  update_totals(thread, reading, seen);
  if (account->is_asleep) account->sleep.waitcpu_ns += take_woken(account, account->woken - woken);
  int64_t share = most(least(account->slept - before, unplaced_sleep(account)), 0) / (seen && account->is_asleep ? 2 : 1);
  end_sleep(thread, share, unseen);
  if (!seen) return;
  account->sleep = *seen;
  account->first_seen_ns = reading.now_ns;
  account->is_asleep = true;
  account->is_long = false;
  add_to_sleep(account, share);
}

void off_cpu_prolong(struct thread *thread, uint64_t now_ns) {
  struct off_cpu *account = &thread->off_cpu;
  int64_t passed = (int64_t)(now_ns - account->read_ns);
  account->slept += passed;
  account->read_ns = now_ns;
  account->is_long = true;
  add_to_sleep(account, passed);
}

/* Samples grow with the sleep, so a long one takes little room, and a process that is killed loses little of it. */
bool off_cpu_is_due(const struct off_cpu *account, uint64_t now_ns) {
  uint64_t unwritten_ns = account->sleep.sleep_ns + (now_ns - account->read_ns);
  return unwritten_ns >= LONGEST_SAMPLE_NS || unwritten_ns >= (now_ns - account->first_seen_ns) / 8;
}

uint64_t off_cpu_take_wait(struct off_cpu *account) {
  int64_t wait = unplaced_wait(account);
  account->placed_wait += wait;
  account->yielded = account->woken = 0;
  return (uint64_t)wait;
}

struct sample off_cpu_take_sleep(struct off_cpu *account) {
  int64_t sleep = unplaced_sleep(account);
  account->placed_sleep += sleep;
  return (struct sample){.sleep_ns = (uint64_t)sleep, .waitcpu_ns = take_woken(account, account->woken)};
}

uint64_t off_cpu_yielded(const struct off_cpu *account) {
  return (uint64_t)most(least(account->yielded, unplaced_wait(account) - account->woken), 0);
}

bool off_cpu_has_stale_sleep(const struct off_cpu *account, uint64_t gap_ns) {
  return !account->is_asleep && (uint64_t)(unplaced_sleep(account) + account->woken) > STALE_AFTER_LOOKS * gap_ns;
}

void off_cpu_skip(struct thread *thread, struct off_cpu_reading reading) {
  end_sleep(thread, 0, 0);
  update_totals(thread, reading, false);
  off_cpu_take_sleep(&thread->off_cpu);
  off_cpu_take_wait(&thread->off_cpu);
}

void off_cpu_add_sample(struct thread *thread, struct sample sample, bool is_yielding) {
  struct off_cpu *account = &thread->off_cpu;
  sample.waitcpu_ns = is_yielding ? off_cpu_yielded(account) : (uint64_t)wait_while_computing(account);
  account->placed_wait += (int64_t)sample.waitcpu_ns;
  if (is_yielding) account->yielded -= (int64_t)sample.waitcpu_ns;
  if (account->later_count == COUNT_OF(account->later)) end_sleep(thread, 0, 0);
  if (account->is_asleep) account->later[account->later_count++] = sample;
  else sampler_write(thread, &sample);
}

void off_cpu_settle(struct thread *thread) {
  struct off_cpu *account = &thread->off_cpu;
  if (!account->is_counted) return;
  struct off_cpu_reading reading = {.cpu_ns = clock_ns(thread->clock), .now_ns = clock_ns(CLOCK_MONOTONIC_RAW)};
  if (!reading.cpu_ns) return end_sleep(thread, 0, 0); /* the thread has gone without our notice */
  /* The descriptor that a reading takes is one of the program's, so it is done without where possible. */
  bool is_awake = thread == waitall_self && !account->is_asleep && count_sleeps(thread) == account->sleeps;
  if (!is_awake) reading = off_cpu_read(thread);
  if (waitall_process.paused) return off_cpu_skip(thread, reading);
  off_cpu_update(thread, reading, NULL);
  /* No later reading will tell what the last gap was, but it was not sleep. */
  int64_t off = (int64_t)(reading.now_ns - account->began_ns - reading.cpu_ns);
  account->waited = off - most(account->slept, account->placed_sleep);
}
