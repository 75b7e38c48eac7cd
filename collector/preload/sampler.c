/* A sample weighs its thread's CPU time since the last. What is left when the thread or the process ends is charged
 * to the thread's start function as unsampled, so the weights add up to the thread's own clock.
 *
 * The handler runs on our signal stack, allocates nothing, and waits for no other thread's file I/O. A CPU-time timer
 * fires only in a running thread, so it cuts no sleep short. */
#include "sampler.h"

#include <errno.h>
#include <string.h>

#include "clock.h"
#include "definitions.h"
#include "folder.h"
#include "frames.h"
#include "next.h"
#include "openmp.h"
#include "pause.h"
#include "python.h"
#include "signal_mask.h"
#include "system.h"
#include "watcher.h"

/* How much of a thread's time a log that cannot be mapped may lag behind. */
#define SAVE_EVERY_NS 250000000u
#define SUSPICIOUS_SILENCE_NS 200000000u
/* The most CPU time that a sample which cannot be recorded leaves to the next, whose stack may be another. */
#define MOST_CARRIED_NS 50000000u
#define WORTH_A_LOG_NS 10000000u
#define WORTH_A_NOTE_NS 250000000u
/* Readings of different clocks are this far apart. */
#define CLOCKS_AGREE_NS 5000u
/* A quicker yield has probably kept its core. */
#define SHORTEST_YIELD_NS 20000u
/* Between two yields that are further apart, the thread may have lost its core. */
#define LONGEST_SPIN_NS 200000u
#define LONGEST_KERNEL_TICK_NS 10000000u
#define TALLY_UNIT_NS 100000u
/* At a process's end, idle threads are not worth a sample each. */
#define WORTH_A_SAMPLE_NS 1000000u

volatile bool sampler_has_signal;
struct sigaction sampler_hidden_action;

static _Atomic uint64_t total_sampled_ns;
static uint64_t tallied_units;
static atomic_bool has_silence, has_noted_silence;
/* The unsampled time of threads that recorded nothing else, which so need no chunk each. Under the log's lock. */
static struct stream short_threads;

static void write_sample(struct stream *stream, const struct sample *sample) {
  if (stream->at >= stream->limit) stream_advance(stream, 0);
  uint64_t gap = stream_gap(stream, sample->time);
  uint8_t *at = stream->at;
  stream->time += gap;
  const struct team_sample *team = &sample->team;
  uint32_t waits = team->waits ? 1u + team->is_at_lock : 0;
  if (team->leader) at = put(put(put(put(put(at, WIRE_TEAM), team->leader), waits), team->waiting), team->working);
  if (sample->sleep_ns || sample->waitcpu_ns)
    at = put(put(put(put(at, WIRE_OFF_CPU), sample->sleep_ns), sample->waitcpu_ns), sample->awaited);
  stream->at = put(put(put(put(put(at, WIRE_SAMPLE), gap), sample->cpu_ns), sample->site), sample->frame);
  stream_publish(stream);
  total_sampled_ns += sample->cpu_ns;
}

void sampler_write(struct thread *thread, const struct sample *sample) {
  write_sample(&thread->samples, sample);
  thread->unsaved_ns += sample->cpu_ns + sample->sleep_ns;
  if (thread->unsaved_ns >= SAVE_EVERY_NS) {
    thread->unsaved_ns = 0;
    thread_save(thread);
  }
}

/* Needs the thread's lock, and the context outside a recorded call. Returns false if the log is stuck. */
static bool record_sample(struct thread *thread, uint64_t cpu_ns, const ucontext_t *context, bool is_yielding) {
  uint64_t now = clock_ticks();
  uint32_t site = thread->site, frame = 0;
  struct stream *stream = &thread->samples;
  bool needs_chunk = stream->at >= stream->limit;
  struct team_sample team;
  openmp_sample(thread, NULL, &team);
  if (!site) unwind_interrupted(&thread->sample_walk, thread->stack, context);
  if (!site || needs_chunk) {
    struct log_lock lock;
    if (!log_lock_unless_stuck(&lock)) return false;
    if (!site) python_add_frames(&thread->sample_walk, pthread_self());
    if (!site) frame = openmp_frame(thread, &thread->sample_walk, &team);
    if (needs_chunk) thread_announce(thread);
    log_unlock(&lock);
  }
  off_cpu_add_sample(thread, (struct sample){.time = now, .cpu_ns = cpu_ns, .site = site, .frame = frame, .team = team}, is_yielding);
  return true;
}

/* The kernel fires only on its own ticks, so a sample weighs the time that really passed. */
static void tick(struct thread *thread, bool paused, const ucontext_t *context) {
  uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID), since_last = cpu_ns - thread->sampled_cpu_ns;
  /* Were each walk to outlast the interval, the program would never run again. So it first gets as long as
   * the last sample took, and the next sample carries that time. */
  if (cpu_ns < thread->rest_until_cpu_ns) return;
  if (!paused) {
    placement_sample(&thread->usual);
    bool awaits_site = !thread->site && (at_own_work || (thread->busy && waitall_process.trace_mpi));
    if (!awaits_site && !thread->busy) {
      /* The program has gone on, so the work for which samples were held was not for an MPI call. */
      thread->unsampled_cpu_ns += thread->held_cpu_ns;
      thread->held_cpu_ns = 0;
    }
    if (awaits_site) {
      thread->held_cpu_ns += since_last;
    } else if (!record_sample(thread, since_last, context, false)) {
      if (since_last < MOST_CARRIED_NS) return;
      thread->unsampled_cpu_ns += since_last;
    }
    thread->rest_until_cpu_ns = 2 * clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
  }
  thread->sampled_cpu_ns = cpu_ns;
  thread->spun_ns = thread->sampled_spun_ns = 0;
}

bool sampler_is_tick(const siginfo_t *info) {
  return info->si_code == SI_TIMER && info->si_value.sival_ptr == &waitall_process;
}

static void on_signal(int signal, siginfo_t *info, void *context) {
  (void)signal;
  struct thread *thread = waitall_self;
  int saved = errno;
  if (!sampler_is_tick(info)) {
    if (!signal_mask_hold(info, context)) signal_pass_on();
  } else if (thread && waitall_process.active) {
    bool paused = is_paused();
    if (lock_await(&thread->lock, !thread->is_looked_at)) {
      tick(thread, paused, context);
      lock_release(&thread->lock);
    }
  }
  errno = saved;
}

void waitall_place_held_samples(struct thread *thread) {
  struct own_work work = own_work_begin();
  lock_take(&thread->lock);
  if (thread->site && !record_sample(thread, thread->held_cpu_ns, NULL, false)) thread->unsampled_cpu_ns += thread->held_cpu_ns;
  thread->held_cpu_ns = 0;
  lock_release(&thread->lock);
  own_work_end(work);
}

/* The kernel looks at a thread's timer only if it runs at a tick, which one that keeps giving way to another may never do.
 * Returns the spinning that the timer has so missed, and would charge to whatever follows. */
static uint64_t missed_spinning(const struct thread *thread) {
  if (thread->spun_ns <= waitall_process.interval_ns + LONGEST_KERNEL_TICK_NS) return 0;
  uint64_t missed_ns = thread->spun_ns - thread->sampled_spun_ns;
  uint64_t since_last = clock_ns(CLOCK_THREAD_CPUTIME_ID) - thread->sampled_cpu_ns;
  return missed_ns < since_last ? missed_ns : since_last;
}

static void record_yield(void *context) {
  struct thread *thread = waitall_self;
  if (!lock_await(&thread->lock, !thread->is_looked_at)) return;
  uint64_t cpu_ns = missed_spinning(thread);
  if (record_sample(thread, cpu_ns, context, true) && cpu_ns) {
    thread->sampled_cpu_ns += cpu_ns;
    thread->sampled_spun_ns = thread->spun_ns;
  }
  lock_release(&thread->lock);
}

RARE __attribute__((noinline)) static void sample_yield(void) {
  if (!process_is_own()) return;
  struct own_work work = own_work_begin();
  ucontext_t context;
  getcontext(&context);
  signal_stack_call(record_yield, &context);
  own_work_end(work);
}

/* The time between two yields is known to be spinning only within one MPI call, or one wait of OpenMP's. */
static void count_spinning(struct thread *thread, uint64_t began_ns, uint64_t passed_ns) {
  bool is_same_wait = thread->site ? thread->yield_call_start == thread->call_start : openmp_yields_again(thread);
  uint64_t ran_ns = began_ns - thread->yield_ended_ns;
  thread->yield_ended_ns = began_ns + passed_ns;
  thread->yield_call_start = thread->call_start;
  if (is_same_wait && !waitall_process.paused)
    thread->spun_ns += (ran_ns < LONGEST_SPIN_NS ? ran_ns : 0) + (passed_ns < SHORTEST_YIELD_NS ? passed_ns : 0);
}

/* MPI libraries and OpenMP runtimes wait in this when they share cores; see off_cpu.c. */
EXPORTED int sched_yield(void) {
  struct thread *thread = waitall_self;
  if (!thread || !thread->off_cpu.is_counted || !watcher_has_run || at_own_work) return (int)syscall(SYS_sched_yield);
  uint64_t began_ns = clock_ns(CLOCK_MONOTONIC_RAW);
  int result = (int)syscall(SYS_sched_yield);
  uint64_t passed_ns = clock_ns(CLOCK_MONOTONIC_RAW) - began_ns;
  count_spinning(thread, began_ns, passed_ns);
  if (passed_ns < SHORTEST_YIELD_NS || !waitall_process.active || waitall_process.paused) return result;
  thread->off_cpu.yielded += (int64_t)passed_ns;
  bool awaits_site = !thread->site && thread->busy && waitall_process.trace_mpi;
  if (!awaits_site && off_cpu_yielded(&thread->off_cpu) >= waitall_process.interval_ns / 2) sample_yield();
  return result;
}

void sampler_install(void) {
  NEXT(sigaction)(SAMPLE_SIGNAL, NULL, &sampler_hidden_action);
  sighandler_t present = sampler_hidden_action.sa_handler;
  if (!waitall_process.interval_ns || (present != SIG_DFL && present != SIG_IGN)) return;
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
  /* sigfillset would leave out the signal that cancels a thread, which would then end with our locks held. */
  memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
  sampler_has_signal = NEXT(sigaction)(SAMPLE_SIGNAL, &action, NULL) == 0;
}

/* A first_ns of 0 stops the timer. */
static void set_timer(struct thread *thread, uint64_t first_ns) {
  struct itimerspec period = {timespec_of(waitall_process.interval_ns), timespec_of(first_ns)};
  if (thread->has_timer) syscall(SYS_timer_settime, thread->timer, 0, &period, NULL);
}

void sampler_start(struct thread *thread) {
  uint64_t interval_ns = waitall_process.interval_ns;
  pthread_getcpuclockid(pthread_self(), &thread->clock);
  thread->sampled_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  thread->held_cpu_ns = thread->unsampled_cpu_ns = thread->rest_until_cpu_ns = 0;
  thread->spun_ns = thread->sampled_spun_ns = 0;
  thread->has_timer = thread->holds_signal = false;
  if (!sampler_has_signal || !signal_stack_start(&thread->signal_stack)) return;
  struct sigevent event = {
      .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL, .sigev_value.sival_ptr = &waitall_process};
  event._sigev_un._tid = thread->tid;
  thread->has_timer = syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &thread->timer) == 0;
  /* Threads start part-way through an interval, or no stack of those shorter than one would be seen. */
  uint64_t head_start_ns = thread_is_main(thread) ? 0 : hash_mix(clock_ticks(), (uintptr_t)thread) % interval_ns;
  set_timer(thread, interval_ns - head_start_ns);
}

void sampler_suspend(struct thread *thread) { set_timer(thread, 0); }

void sampler_yield(void) {
  sampler_has_signal = false;
  threads_visit(sampler_suspend);
  /* At once, since a runtime may end the process by a system call of its own. */
  if (waitall_process.active && !atomic_exchange(&has_noted_silence, true))
    note_lost_samples("the program handles SIGURG, so sampling stopped");
}

/* Counts the CPU time since the last sample as unsampled, and returns it. Needs the thread's lock. */
static uint64_t skip_to_now(struct thread *thread) {
  uint64_t cpu_ns = clock_ns(thread->clock);
  if (cpu_ns < thread->sampled_cpu_ns) return 0; /* the thread has gone without our notice */
  uint64_t since_last = cpu_ns - thread->sampled_cpu_ns;
  thread->sampled_cpu_ns = cpu_ns;
  if (!waitall_process.paused) thread->unsampled_cpu_ns += since_last;
  return since_last;
}

void sampler_resume(struct thread *thread) {
  struct own_work work = own_work_begin();
  lock_take(&thread->lock);
  skip_to_now(thread);
  lock_release(&thread->lock);
  set_timer(thread, waitall_process.interval_ns);
  own_work_end(work);
}

/* Writes time that no sample caught, as a marker under the thread's start function. */
static void write_rest(struct thread *thread, struct sample sample, uint32_t marker) {
  struct stream *stream = thread->number || thread_is_main(thread) ? &thread->samples : &short_threads;
  if (stream == &short_threads && !stream->thread) stream->thread = thread_define(0);
  if (stream != &short_threads && stream->at >= stream->limit) thread_announce(thread);
  struct walk *walk = &thread->sample_walk;
  memcpy(walk->frames, thread->start.frames, sizeof thread->start.frames);
  walk->depth = thread->start.depth;
  walk->truncated = false;
  sample.time = clock_ticks();
  sample.frame = frame_marker(frame_of(walk), marker);
  if (stream != &short_threads) openmp_sample(thread, NULL, &sample.team);
  write_sample(stream, &sample);
}

void sampler_write_blocked(struct thread *thread) {
  struct sample rest = off_cpu_take_sleep(&thread->off_cpu);
  if (rest.sleep_ns + rest.waitcpu_ns >= CLOCKS_AGREE_NS) write_rest(thread, rest, WIRE_ADDRESS_BLOCKED);
}

/* Records the thread's unsampled time, if it is at least so much. Needs the log's lock. */
static void settle(struct thread *thread, uint64_t least_ns) {
  lock_take(&thread->lock);
  if (skip_to_now(thread) > SUSPICIOUS_SILENCE_NS + 2 * waitall_process.interval_ns) has_silence = true;
  /* A call in progress will still place its held samples. */
  uint64_t cpu_ns = thread->unsampled_cpu_ns + (thread->busy ? 0 : __atomic_exchange_n(&thread->held_cpu_ns, 0, __ATOMIC_RELAXED));
  thread->unsampled_cpu_ns = 0;
  if (pause_has_occurred()) {
    /* Without ticks, a thread's time in pauses cannot be told from the rest; the process's can. */
    uint64_t sampled_ns = total_sampled_ns, recorded_ns = recorded_cpu_ns();
    if (sampled_ns + cpu_ns > recorded_ns) cpu_ns = recorded_ns > sampled_ns ? recorded_ns - sampled_ns : 0;
  }
  uint64_t waitcpu_ns = 0;
  if (watcher_has_run) {
    off_cpu_settle(thread);
    sampler_write_blocked(thread);
    waitcpu_ns = off_cpu_take_wait(&thread->off_cpu);
  }
  if (cpu_ns + waitcpu_ns >= least_ns)
    write_rest(thread, (struct sample){.cpu_ns = cpu_ns, .waitcpu_ns = waitcpu_ns}, WIRE_ADDRESS_UNSAMPLED);
  lock_release(&thread->lock);
}

static void note_silence(void) {
  if (has_silence && !atomic_exchange(&has_noted_silence, true))
    note_lost_samples("the clock timer did not fire, as when SIGURG stays blocked; see <Unsampled>");
}

void sampler_tally(void) {
  uint64_t units = waitall_process.interval_ns ? recorded_cpu_ns() / TALLY_UNIT_NS : 0;
  if (folder_tally(units - tallied_units, WORTH_A_NOTE_NS / TALLY_UNIT_NS))
    note_lost_samples("0.25 s or more was spent in processes that took under 10 ms each, which are not recorded");
  tallied_units = units;
}

bool sampler_needs_log(void) { return waitall_process.interval_ns && recorded_cpu_ns() >= WORTH_A_LOG_NS; }

void sampler_stop(struct thread *thread) {
  if (thread->has_timer) {
    syscall(SYS_timer_delete, thread->timer);
    thread->has_timer = false;
  }
  signal_stack_stop(&thread->signal_stack);
  if (!waitall_process.active || !waitall_process.interval_ns || !(log_is_open() || sampler_needs_log())) return;
  struct log_lock lock;
  log_lock(&lock);
  settle(thread, 1);
  log_unlock(&lock);
  note_silence();
}

void sampler_prepare(void) {
  total_sampled_ns = tallied_units = 0;
  has_silence = has_noted_silence = false;
  stream_init(&short_threads, WIRE_LANE_SAMPLES);
}

static void settle_at_end(struct thread *thread) { settle(thread, WORTH_A_SAMPLE_NS); }

void sampler_end(void) {
  if (!waitall_process.interval_ns) return;
  threads_visit(settle_at_end);
  note_silence();
  struct log_lock lock;
  log_lock(&lock);
  log_save(&short_threads.chunk);
  watcher_define();
  define_begin(WIRE_USAGE);
  define_number(recorded_cpu_ns());
  define_number(total_sampled_ns);
  define_end();
  log_unlock(&lock);
}
