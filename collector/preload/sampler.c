/* The handler allocates nothing and takes only the log's lock, whose holder it cannot interrupt.
 * A CPU-time timer fires only in a running thread, so it cuts no sleep short. */
#include "sampler.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#include "clock.h"
#include "definitions.h"
#include "frames.h"
#include "pause.h"
#include "system.h"

/* Ignored by default, so it cannot kill a program that resets its handlers or calls exec; and it
 * leaves SIGPROF to the program's own profiler. */
#define SAMPLE_SIGNAL SIGURG
/* How much CPU time a log that cannot be mapped may lag behind. */
#define SAVE_EVERY_NS 250000000u
#define SUSPICIOUS_SILENCE_NS 200000000u

static volatile bool installed;

static int next_sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
  static __typeof__(sigaction) *_Atomic next;
  if (!next) next = (__typeof__(sigaction) *)dlsym(RTLD_NEXT, "sigaction");
  return next(signal, action, old);
}

static uint32_t interrupted_frame(struct thread *thread, const ucontext_t *context) {
  struct log_lock lock;
  unwind_interrupted(&thread->sample_walk, thread->stack, context);
  log_lock(&lock);
  uint32_t frame = frame_of(&thread->sample_walk);
  log_unlock(&lock);
  return frame;
}

/* The context is needed only outside a recorded call. */
static void record_sample(struct thread *thread, uint64_t cpu_ns, const ucontext_t *context) {
  uint64_t now = clock_ticks();
  uint32_t site = thread->site, frame = site ? 0 : interrupted_frame(thread, context);
  struct stream *stream = &thread->samples;
  if (stream->at >= stream->limit) waitall_next_chunk(thread, stream);
  uint64_t gap = stream_gap(stream, now);
  stream->time += gap;
  stream->at = put(put(put(put(put(stream->at, WIRE_SAMPLE), gap), cpu_ns), site), frame);
  stream_publish(stream);

  thread->unsaved_cpu_ns += cpu_ns;
  if (stream->chunk.buffered && thread->unsaved_cpu_ns >= SAVE_EVERY_NS) {
    thread->unsaved_cpu_ns = 0;
    waitall_flush();
  }
}

static void on_signal(int signal, siginfo_t *info, void *context) {
  (void)signal;
  struct thread *thread = waitall_self;
  if (info->si_code != SI_TIMER || !thread || !waitall_process.active) return;
  int saved = errno;
  /* The kernel fires only on its own ticks, so a sample weighs the time that really passed. */
  uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID), since_last = cpu_ns - thread->sampled_cpu_ns;
  /* Were each walk to outlast the interval, the program would never run again. So it first gets as long as
   * the last sample took, and the next sample carries that time. */
  bool is_resting = cpu_ns < thread->rest_until_cpu_ns;
  if (!is_resting) thread->sampled_cpu_ns = cpu_ns;
  if (!is_resting && !is_paused()) {
    bool awaits_site = !thread->site && (at_own_work || (thread->busy && !thread->has_jumped && waitall_process.trace_mpi));
    if (awaits_site) thread->held_cpu_ns += since_last;
    else record_sample(thread, since_last, context);
    thread->rest_until_cpu_ns = 2 * clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
  }
  errno = saved;
}

void waitall_place_held_samples(struct thread *thread) {
  sigset_t all, before;
  int saved = errno;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (thread->site) record_sample(thread, thread->held_cpu_ns, NULL);
  thread->held_cpu_ns = 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  errno = saved;
}

static bool is_function(sighandler_t handler) { return handler != SIG_DFL && handler != SIG_IGN; }

void sampler_install(void) {
  struct sigaction action;
  next_sigaction(SAMPLE_SIGNAL, NULL, &action);
  if (!waitall_process.interval_ns || is_function(action.sa_handler)) return;
  action = (struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigfillset(&action.sa_mask);
  installed = next_sigaction(SAMPLE_SIGNAL, &action, NULL) == 0;
}

static struct timespec timespec_of(uint64_t ns) {
  return (struct timespec){(time_t)(ns / 1000000000u), (long)(ns % 1000000000u)};
}

void sampler_start(struct thread *thread, bool is_main) {
  uint64_t interval_ns = waitall_process.interval_ns;
  thread->sampled_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  thread->rest_until_cpu_ns = 0;
  if (!installed) return;
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
  event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &thread->timer) != 0) return;
  thread->has_timer = true;

  /* Threads start part-way through an interval, or those shorter than one would never be seen. */
  uint64_t head_start_ns = is_main ? 0 : hash_mix(clock_ticks(), (uintptr_t)thread) % interval_ns;
  thread->sampled_cpu_ns -= head_start_ns;
  struct itimerspec period = {timespec_of(interval_ns), timespec_of(interval_ns - head_start_ns)};
  timer_settime(thread->timer, 0, &period, NULL);

  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SAMPLE_SIGNAL);
  pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

void sampler_check(const struct thread *thread) {
  static atomic_flag noted = ATOMIC_FLAG_INIT;
  if (!waitall_process.active || !waitall_process.interval_ns) return;
  uint64_t last_ns = *(const volatile uint64_t *)&thread->sampled_cpu_ns;
  uint64_t silence_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - last_ns;
  if (silence_ns > SUSPICIOUS_SILENCE_NS + 2 * waitall_process.interval_ns && !atomic_flag_test_and_set(&noted))
    waitall_note(WIRE_SAMPLING_NOTE, "the clock timer did not fire, as when a program blocks or handles SIGURG");
}

void sampler_stop(struct thread *thread) {
  sampler_check(thread);
  if (!thread->has_timer) return;
  thread->has_timer = false;
  timer_delete(thread->timer);
}

static void disarm(struct thread *thread) {
  if (thread->has_timer) timer_settime(thread->timer, 0, &(struct itimerspec){0}, NULL);
}

/* A program that handles our signal itself must not get our ticks. sampler_check reports the loss. */
static void yield_signal(int signal, sighandler_t handler) {
  bool is_ours = (void (*)(void))handler == (void (*)(void))on_signal;
  if (signal != SAMPLE_SIGNAL || !installed || !waitall_process.active || !is_function(handler) || is_ours) return;
  installed = false;
  threads_visit(disarm);
}

EXPORTED int sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
  if (action) yield_signal(signal, action->sa_handler);
  return next_sigaction(signal, action, old);
}

EXPORTED sighandler_t signal(int number, sighandler_t handler) {
  static __typeof__(signal) *_Atomic next;
  if (!next) next = (__typeof__(signal) *)dlsym(RTLD_NEXT, "signal");
  yield_signal(number, handler);
  return next(number, handler);
}
