/* The program's wish to block the sampling signal is only noted. A tick is therefore handled at once, and is never
 * pending for sigwait or a signalfd to find.
 *
 * A SIGURG that someone really sends reaches our handler too, but must stay pending. The handler sends it again, and
 * the thread holds it: the signal is really blocked and the timer stopped, until the thread finds it taken. */
#undef _FORTIFY_SOURCE /* which would define read */
#include "signal_mask.h"

#include <errno.h>
#include <string.h>
#include <sys/signalfd.h>

#include "next.h"
#include "sampler.h"
#include "system.h"

/* While a thread waits for the signal, others pass it on so often before they hold it. */
#define MOST_PASSES 256

static atomic_int passes_left;

static struct thread *sampled_thread(void) { return waitall_self && waitall_self->has_timer ? waitall_self : NULL; }

bool signal_mask_restore(void) {
  struct thread *thread = waitall_self;
  if (!thread || !thread->blocks_signal || !process_is_own()) return false;
  system_change_signals(SIG_BLOCK, SIGNAL_BIT(SAMPLE_SIGNAL));
  thread->blocks_signal = false;
  return true;
}

void signal_mask_take_over(void) {
  struct thread *thread = sampled_thread();
  if (!thread || !sampler_has_signal) return;
  if (system_change_signals(SIG_BLOCK, 0) & SIGNAL_BIT(SAMPLE_SIGNAL)) thread->blocks_signal = true;
  system_change_signals(SIG_UNBLOCK, SIGNAL_BIT(SAMPLE_SIGNAL));
}

bool signal_mask_hold(siginfo_t *info, ucontext_t *context) {
  struct thread *thread = sampled_thread();
  if (!thread || !thread->blocks_signal) return false;
  int saved = errno;
  bool is_for_thread = info->si_code == SI_TKILL;
  system_change_signals(SIG_BLOCK, SIGNAL_BIT(SAMPLE_SIGNAL)); /* in case of SA_NODEFER */
  if (is_for_thread || !sampler_has_signal || passes_left <= 0 || passes_left-- <= 0) {
    sampler_suspend(thread);
    system_discard_signal(SAMPLE_SIGNAL); /* a last tick, with which the kernel would merge it */
    sigaddset(&context->uc_sigmask, SAMPLE_SIGNAL);
    thread->holds_signal = true;
    thread->blocks_signal = sampler_has_signal;
  }
  /* The sender's details may be kept only by a thread that names itself, which for the second call means its process. */
  long tid = syscall(SYS_gettid);
  if (is_for_thread) syscall(SYS_rt_tgsigqueueinfo, getpid(), tid, SAMPLE_SIGNAL, info);
  else syscall(SYS_rt_sigqueueinfo, tid, SAMPLE_SIGNAL, info);
  syscall(SYS_sched_yield);
  errno = saved;
  return true;
}

/* Resumes sampling if the signal that the thread held is gone. */
static void end_hold(void) {
  struct thread *thread = waitall_self;
  if (LIKELY(!thread || !thread->holds_signal) || !sampler_has_signal || !process_is_own()) return;
  if (thread->blocks_signal && system_is_pending(SAMPLE_SIGNAL)) return;
  thread->holds_signal = false;
  sampler_resume(thread);
  system_change_signals(SIG_UNBLOCK, SIGNAL_BIT(SAMPLE_SIGNAL));
}

static int change_mask(__typeof__(sigprocmask) *next, int how, const sigset_t *set, sigset_t *old) {
  struct thread *thread = sampled_thread();
  if (!sampler_has_signal) signal_mask_restore();
  if (!thread || !sampler_has_signal) return next(how, set, old);
  bool was_blocked = thread->blocks_signal;
  sigset_t real;
  if (set) {
    real = *set;
    bool is_named = sigismember(set, SAMPLE_SIGNAL);
    bool decides = how == SIG_SETMASK || (is_named && (how == SIG_BLOCK || how == SIG_UNBLOCK));
    bool blocks = is_named && how != SIG_UNBLOCK;
    if (decides && blocks != was_blocked) {
      if (!process_is_own()) return next(how, set, old);
      thread->blocks_signal = blocks;
    }
    if (how != SIG_UNBLOCK) sigdelset(&real, SAMPLE_SIGNAL);
  }
  int result = next(how, set ? &real : NULL, old);
  if (result == 0 && old) (was_blocked ? sigaddset : sigdelset)(old, SAMPLE_SIGNAL);
  end_hold();
  return result;
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
  return change_mask(NEXT(sigprocmask), how, set, old);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
  return change_mask(NEXT(pthread_sigmask), how, set, old);
}

EXPORTED int sigpending(sigset_t *set) {
  struct thread *thread = sampled_thread();
  end_hold();
  /* A tick can be pending under a mask that bypassed us, as setcontext's does. */
  if (thread && !thread->holds_signal && system_is_pending(SAMPLE_SIGNAL)) signal_mask_take_over();
  return NEXT(sigpending)(set);
}

EXPORTED int sigsuspend(const sigset_t *set) {
  sigset_t real = *set;
  if (sampler_has_signal) sigaddset(&real, SAMPLE_SIGNAL); /* the program has no handler that it could wait for */
  else signal_mask_restore();
  return NEXT(sigsuspend)(&real);
}

EXPORTED int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout) {
  if (!sampled_thread() || !sigismember(set, SAMPLE_SIGNAL)) return NEXT(sigtimedwait)(set, info, timeout);
  siginfo_t taken;
  int signal;
  passes_left = MOST_PASSES;
  /* A tick can only come at the very start, while the thread still runs, so the timeout stays as it is. */
  do signal = NEXT(sigtimedwait)(set, &taken, timeout);
  while (signal == SAMPLE_SIGNAL && sampler_is_tick(&taken));
  if (signal > 0 && info) *info = taken;
  passes_left = 0;
  end_hold();
  return signal;
}

EXPORTED int sigwaitinfo(const sigset_t *set, siginfo_t *info) { return sigtimedwait(set, info, NULL); }

EXPORTED int sigwait(const sigset_t *set, int *signal) {
  if (!sampled_thread() || !sigismember(set, SAMPLE_SIGNAL)) return NEXT(sigwait)(set, signal);
  int taken;
  do taken = sigtimedwait(set, NULL, NULL);
  while (taken < 0 && errno == EINTR);
  if (taken < 0) return errno;
  *signal = taken;
  return 0;
}

static bool is_signals_size(ssize_t size) {
  const ssize_t one = sizeof(struct signalfd_siginfo);
  return size > 0 && size <= NSIG * one && size % one == 0;
}

/* Returns the size that is left of what a signalfd gave. A tick gets there under a mask that bypassed us, or from an
 * older kernel, which may raise it during the read. No other file holds the address that marks a tick. */
static size_t drop_tick(char *data, size_t size) {
  struct signalfd_siginfo taken;
  for (char *at = data, *end = data + size; at < end; at += sizeof taken) {
    memcpy(&taken, at, sizeof taken);
    if (taken.ssi_signo == 0 || taken.ssi_signo >= NSIG) break;
    siginfo_t info = {.si_code = taken.ssi_code, .si_value.sival_ptr = (void *)taken.ssi_ptr};
    if (taken.ssi_signo != SAMPLE_SIGNAL || !sampler_is_tick(&info)) continue;
    memmove(at, at + sizeof taken, (size_t)(end - at) - sizeof taken);
    signal_mask_take_over();
    return size - sizeof taken;
  }
  return size;
}

/* The file may be a signalfd. */
EXPORTED ssize_t read(int file, void *data, size_t size) {
  ssize_t result;
  do result = NEXT(read)(file, data, size);
  while (is_signals_size(result) && !(result = (ssize_t)drop_tick(data, (size_t)result)));
  end_hold();
  return result;
}
