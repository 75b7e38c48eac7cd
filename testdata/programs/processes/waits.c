/* Blocks every signal and looks for them in each way. It must find only those that it sends. */
#include "work.h"

#include <sys/signalfd.h>

static sigset_t all;
static const struct timespec at_once;
static volatile int handled;

static int is_pending(void) {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, SIGURG);
}

static int is_blocked(void) {
  sigset_t mask;
  return pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, SIGURG);
}

FRAME static void polling(int file) {
  struct signalfd_siginfo info;
  begin_part();
  double began = cpu_seconds();
  while (cpu_seconds() < began + 0.08) {
    for (volatile int i = 0; i < 20000; i++) {}
    CHECK(!is_pending() && sigtimedwait(&all, NULL, &at_once) == -1 && read(file, &info, sizeof info) == -1);
  }
  await_sample();
  tell(__func__, cpu_seconds() - began);
}

FRAME static void after_sigwait(void) { WORK(); }
FRAME static void after_signalfd(void) { WORK(); }
FRAME static void after_resetting(void) { WORK(); }

static void *await_signal(void *unused) {
  int signal;
  CHECK(is_blocked() && sigwait(&all, &signal) == 0 && signal == SIGURG);
  return unused;
}

static void handle(int signal) { handled += signal == SIGURG; }

int main(void) {
  sigfillset(&all);
  alarm(60); /* ends a wait for a signal that was lost */
  CHECK(!is_blocked() && sigprocmask(SIG_BLOCK, &all, NULL) == 0 && is_blocked());
  int file = signalfd(-1, &all, SFD_NONBLOCK);
  polling(file);

  siginfo_t info;
  raise(SIGURG);
  CHECK(is_pending() && sigwaitinfo(&all, &info) == SIGURG && info.si_pid == getpid() && !is_pending());
  sigqueue(getpid(), SIGURG, (union sigval){.sival_int = 42});
  CHECK(sigtimedwait(&all, &info, &at_once) == SIGURG && info.si_value.sival_int == 42);
  pthread_t waiter;
  CHECK(pthread_create(&waiter, NULL, await_signal, NULL) == 0);
  kill(getpid(), SIGURG);
  CHECK(pthread_join(waiter, NULL) == 0 && !is_pending());
  RUN(after_sigwait);

  struct signalfd_siginfo read_info;
  kill(getpid(), SIGURG);
  CHECK(read(file, &read_info, sizeof read_info) > 0 && read_info.ssi_signo == SIGURG && read_info.ssi_code == SI_USER);
  RUN(after_signalfd);

  CHECK(signal(SIGURG, SIG_IGN) == SIG_DFL && signal(SIGURG, SIG_DFL) == SIG_IGN);
  RUN(after_resetting);

  sigset_t none;
  sigemptyset(&none);
  raise(SIGURG);
  signal(SIGURG, handle);
  CHECK(!handled && is_blocked() && sigsuspend(&none) == -1 && handled == 1);
  return 0;
}
