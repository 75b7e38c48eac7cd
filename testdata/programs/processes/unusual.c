/* Does what its argument names, and fails if the outcome is not what it is without the collector. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define REQUIRE(condition) \
  if (!(condition)) fprintf(stderr, "line %d: %s\n", __LINE__, #condition), syscall(SYS_exit_group, 1)

static void compute(double seconds) {
  for (double end = (double)clock() + seconds * CLOCKS_PER_SEC; clock() < end;)
    for (volatile int i = 0; i < 10000; i++) {}
}

static volatile sig_atomic_t is_in_sample;

/* The collector reads the thread's clock in each sample. This draws out a second thread's first. */
int clock_gettime(clockid_t clock, struct timespec *time) {
  stack_t stack;
  syscall(SYS_sigaltstack, NULL, &stack);
  if (clock == CLOCK_THREAD_CPUTIME_ID && stack.ss_flags & SS_ONSTACK && syscall(SYS_gettid) != getpid() && !is_in_sample++)
    syscall(SYS_nanosleep, &(struct timespec){0, 200000000}, NULL);
  return (int)syscall(SYS_clock_gettime, clock, time);
}

static void *spin_until_cancelled(void *unused) {
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  for (volatile int forever = 1; forever;) {}
  return unused;
}

static void cancel_during_sample(void) {
  pthread_t thread;
  void *result;
  compute(0.05);
  pthread_create(&thread, NULL, spin_until_cancelled, NULL);
  while (!is_in_sample) usleep(1000);
  pthread_cancel(thread);
  REQUIRE(pthread_timedjoin_np(thread, &result, &(struct timespec){time(NULL) + 5, 0}) == 0);
  REQUIRE(result == PTHREAD_CANCELED);
}

static void unblock_in_vfork_child(void) {
  static sigset_t all, none, now;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  if (vfork() == 0) {
    sigprocmask(SIG_SETMASK, &none, NULL);
    _exit(0);
  }
  sigprocmask(SIG_BLOCK, NULL, &now);
  REQUIRE(sigismember(&now, SIGURG));
}

static ucontext_t fiber, back;

static void read_signals(void) {
  struct signalfd_siginfo taken[4];
  int file = signalfd(-1, &fiber.uc_sigmask, SFD_NONBLOCK);
  compute(0.05);
  if (file % 2) raise(SIGWINCH);
  if (file % 2) REQUIRE(read(file, taken, sizeof taken) == sizeof *taken && taken->ssi_signo == SIGWINCH);
  REQUIRE(read(file, taken, sizeof taken) < 0 && errno == EAGAIN);
}

/* Of two rounds, one has a signal of its own. */
static void block_by_context(void) {
  static char stack[1 << 16];
  for (volatile int round = 0; round < 2; round++) {
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber.uc_link = &back;
    sigfillset(&fiber.uc_sigmask);
    makecontext(&fiber, read_signals, 0);
    swapcontext(&back, &fiber);
  }
}

static void die_after_failed_exec(void) {
  compute(0.05);
  REQUIRE(execl("/", "/", (char *)NULL) < 0 && errno == EACCES);
  raise(SIGKILL);
}

static void fork_brief_children(void) {
  for (int i = 0; i < 200; i++) {
    if (fork() == 0) compute(0.002), _exit(0);
    REQUIRE(wait(NULL) > 0);
  }
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  if (!strcmp(argv[1], "cancel")) cancel_during_sample();
  else if (!strcmp(argv[1], "vfork")) unblock_in_vfork_child();
  else if (!strcmp(argv[1], "context")) block_by_context();
  else if (!strcmp(argv[1], "brief")) fork_brief_children();
  else die_after_failed_exec();
}
