/* The program's signal handlers. One that wants a signal stack, or the sampling signal, is called through relay;
 * and none blocks the sampling signal. The program is shown what it set. */
#include "next.h"
#include "sampler.h"
#include "signal_mask.h"
#include "system.h"

static struct handler {
  signal_handler *function;
  bool takes_info, wants_stack, blocks_sampling;
} handlers[NSIG];

static void relay(int signal, siginfo_t *info, void *context) {
  struct handler handler = handlers[signal];
  if (signal == SAMPLE_SIGNAL && (sampler_is_tick(info) || signal_mask_hold(info, context))) return;
  if (handler.wants_stack) signal_stack_deliver(handler.function, signal, info, context);
  else handler.function(signal, info, context);
}

static bool is_function(const struct sigaction *action) {
  return action && action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void show_as_set(struct sigaction *action, struct handler handler) {
  if (action->sa_sigaction == relay) {
    action->sa_sigaction = handler.function;
    if (!handler.takes_info) action->sa_flags &= ~SA_SIGINFO;
  }
  if (action->sa_sigaction == handler.function && handler.blocks_sampling) sigaddset(&action->sa_mask, SAMPLE_SIGNAL);
}

static int install(int signal, const struct sigaction *action, struct sigaction *old) {
  struct handler before = handlers[signal];
  struct sigaction real;
  if (is_function(action) && action->sa_sigaction != relay && process_is_own()) {
    real = *action;
    action = &real;
    handlers[signal] = (struct handler){real.sa_sigaction, real.sa_flags & SA_SIGINFO, real.sa_flags & SA_ONSTACK,
                                        sigismember(&real.sa_mask, SAMPLE_SIGNAL)};
    if (sampler_has_signal) sigdelset(&real.sa_mask, SAMPLE_SIGNAL);
    if (real.sa_flags & SA_ONSTACK || signal == SAMPLE_SIGNAL) {
      real.sa_sigaction = relay;
      real.sa_flags |= SA_SIGINFO;
    }
  }
  int result = NEXT(sigaction)(signal, action, old);
  if (result == 0 && old) show_as_set(old, before);
  return result;
}

/* A program that handles the sampling signal gets it for itself. Its CPU time is then unsampled. */
static void yield_signal(void) {
  sampler_yield();
  signal_mask_restore();
  for (int signal = 1; signal < NSIG; signal++) {
    struct sigaction action;
    if (handlers[signal].blocks_sampling && install(signal, NULL, &action) == 0) install(signal, &action, NULL);
  }
}

/* Some libraries, such as PETSc, give their plain report of a crash to every signal. Such a handler expects none. */
static bool reports_crashes(const struct sigaction *action) {
  struct sigaction crash;
  return !(action->sa_flags & (SA_SIGINFO | SA_ONSTACK)) && install(SIGSEGV, NULL, &crash) == 0 && crash.sa_handler == action->sa_handler;
}

void signal_pass_on(void) {
  if (!is_function(&sampler_hidden_action)) return;
  if (process_is_own()) yield_signal();
  install(SAMPLE_SIGNAL, &sampler_hidden_action, NULL);
  system_discard_signal(SAMPLE_SIGNAL); /* a last tick, with which the kernel would merge it */
  raise(SAMPLE_SIGNAL);
}

EXPORTED int sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
  if (signal <= 0 || signal >= NSIG) return NEXT(sigaction)(signal, action, old);
  if (signal != SAMPLE_SIGNAL || !sampler_has_signal) return install(signal, action, old);
  /* Its default is to be ignored, so our handler can stay for both SIG_DFL and SIG_IGN. */
  struct sigaction before = sampler_hidden_action;
  if (is_function(action) && !reports_crashes(action)) {
    if (process_is_own()) yield_signal();
    if (install(signal, action, NULL) != 0) return -1;
  } else if (action && process_is_own()) {
    sampler_hidden_action = *action;
  }
  if (old) *old = before;
  return 0;
}

static sighandler_t set_handler(__typeof__(signal) *next, int number, sighandler_t function, int flags) {
  struct sigaction old;
  if (number == SAMPLE_SIGNAL && function != SIG_ERR)
    return sigaction(number, &(struct sigaction){.sa_handler = function, .sa_flags = flags}, &old) ? SIG_ERR : old.sa_handler;
  old.sa_handler = next(number, function);
  if (old.sa_handler == SIG_ERR) return SIG_ERR;
  if (old.sa_sigaction == relay) old.sa_sigaction = handlers[number].function;
  if (handlers[number].blocks_sampling && process_is_own()) handlers[number].blocks_sampling = false;
  return old.sa_handler;
}

EXPORTED sighandler_t signal(int number, sighandler_t function) {
  return set_handler(NEXT(signal), number, function, SA_RESTART);
}

/* What signal means in a program that is compiled as strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t function) {
  return set_handler(NEXT(__sysv_signal), number, function, (int)(SA_RESETHAND | SA_NODEFER));
}
