/* The handler allocates nothing and takes only the log's lock, whose holder it cannot interrupt.
 * A CPU-time timer fires only in a running thread, so it cuts no sleep short. */
#include "sampler.h"

#include <errno.h>
#include <pthread.h>

#include "clock.h"
#include "definitions.h"
#include "frames.h"
#include "system.h"

/* Ignored by default, so it cannot kill a program that resets its handlers or calls exec; and it
 * leaves SIGPROF to the program's own profiler. */
#define SAMPLE_SIGNAL SIGURG
/* How much CPU time a log that cannot be mapped may lag behind. */
#define SAVE_EVERY_NS 250000000u
#define SUSPICIOUS_SILENCE_NS 200000000u

static bool installed;

static void record_sample(struct thread *thread, uint64_t cpu_ns, const ucontext_t *context) {
  uint64_t now = clock_ticks();
  uint32_t site = thread->site, frame = 0;
  if (!site) {
    struct log_lock lock;
    unwind_interrupted(&thread->sample_walk, thread->stack, context);
    log_lock(&lock);
    frame = frame_of(&thread->sample_walk);
    log_unlock(&lock);
  }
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
  thread->sampled_cpu_ns = cpu_ns;
  record_sample(thread, since_last, context);
  errno = saved;
}

void sampler_install(void) {
  struct sigaction action;
  if (!waitall_process.interval_ns) return;
  sigaction(SAMPLE_SIGNAL, NULL, &action);
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) return;
  action = (struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigfillset(&action.sa_mask);
  installed = sigaction(SAMPLE_SIGNAL, &action, NULL) == 0;
}

static struct timespec timespec_of(uint64_t ns) {
  return (struct timespec){(time_t)(ns / 1000000000u), (long)(ns % 1000000000u)};
}

void sampler_start(struct thread *thread, bool is_main) {
  uint64_t interval_ns = waitall_process.interval_ns;
  thread->sampled_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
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
    waitall_note("CPU time is missing: the clock timer did not fire, as when a program blocks or handles SIGURG", "");
}

void sampler_stop(struct thread *thread) {
  sampler_check(thread);
  if (thread->has_timer) timer_delete(thread->timer);
  thread->has_timer = false;
}
