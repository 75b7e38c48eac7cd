/* Works on stacks with no room for a sample, and checks that its own signal stack behaves as it was set. */
#include "work.h"

#include <limits.h>
#include <setjmp.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>

static double seconds;
static stack_t own;
static sigjmp_buf escape;
static volatile int nested;

/* The stack lies right above a page that faults. */
static stack_t guarded(size_t size) {
  size_t page = (size_t)getpagesize();
  char *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED && mprotect(memory, page, PROT_NONE) == 0);
  return (stack_t){.ss_sp = memory + page, .ss_size = size};
}

static void check_on_own_stack(void) {
  stack_t seen;
  CHECK((size_t)((char *)__builtin_frame_address(0) - (char *)own.ss_sp) < own.ss_size);
  CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == own.ss_sp && seen.ss_flags == SS_ONSTACK);
  CHECK(sigaltstack(&own, NULL) == -1 && errno == EPERM);
}

FRAME static void on_fiber(void) { seconds = work_for(0.08); }

static void count_nested(int signal) { nested += signal == SIGUSR2; }

FRAME static void in_handler(int signal) {
  CHECK(signal == SIGUSR1);
  check_on_own_stack();
  seconds = work_for(0.08);
}

static void raise_another(int signal) {
  volatile int kept = signal;
  raise(SIGUSR2);
  CHECK(kept == SIGUSR1 && nested == 1);
}

static void on_overflow(int signal, siginfo_t *info, void *context) {
  CHECK(info->si_signo == signal && ((ucontext_t *)context)->uc_stack.ss_sp == own.ss_sp);
  check_on_own_stack();
  siglongjmp(escape, 1);
}

FRAME static int overflow(int depth) {
  volatile char frame[256] = {1};
  return depth < 0 ? 0 : overflow(depth + 1) + frame[0];
}

/* The signal stack lies above this thread's stack, which makes a fortified jump check it. */
FRAME static void *on_small_thread(void *unused) {
  CHECK(sigaltstack(&own, NULL) == 0);
  for (volatile int i = 0; i < 50; i++)
    if (!sigsetjmp(escape, 1)) overflow(0);
  begin_part();
  seconds = work_for(0.08);
  return unused;
}

static void run_fiber(void) {
  static ucontext_t scheduler, fiber;
  getcontext(&fiber);
  fiber.uc_stack = guarded(1024);
  fiber.uc_link = &scheduler;
  makecontext(&fiber, on_fiber, 0);
  begin_part();
  swapcontext(&scheduler, &fiber);
  tell("on_fiber", seconds);
}

static void run_handlers(void) {
  stack_t seen;
  CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
  CHECK(sigaltstack(&(stack_t){.ss_sp = &seen, .ss_size = 16}, NULL) == -1 && errno == ENOMEM);
  size_t frame = getauxval(AT_MINSIGSTKSZ);
  own = guarded((frame ? frame : 5120) + 1024);
  CHECK(sigaltstack(&own, NULL) == 0);
  CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == own.ss_sp && seen.ss_size == own.ss_size && !seen.ss_flags);

  struct sigaction action = {.sa_handler = in_handler, .sa_flags = SA_ONSTACK}, old;
  sigfillset(&action.sa_mask);
  CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGUSR1, NULL, &old) == 0);
  CHECK(old.sa_handler == in_handler && !(old.sa_flags & SA_SIGINFO) && sigismember(&old.sa_mask, SIGURG));
  begin_part();
  raise(SIGUSR1);
  tell("in_handler", seconds);
  CHECK(signal(SIGUSR1, SIG_DFL) == in_handler);

  own = guarded(1 << 16);
  CHECK(sigaltstack(&own, NULL) == 0);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = raise_another, .sa_flags = SA_ONSTACK}, NULL);
  sigaction(SIGUSR2, &(struct sigaction){.sa_handler = count_nested, .sa_flags = SA_ONSTACK}, NULL);
  raise(SIGUSR1);
}

int main(void) {
  run_fiber();
  run_handlers();

  char above[1 << 16];
  pthread_t thread;
  pthread_attr_t small;
  own = (stack_t){.ss_sp = above, .ss_size = sizeof above};
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_overflow, .sa_flags = SA_ONSTACK | SA_SIGINFO}, NULL);
  pthread_attr_init(&small);
  CHECK(pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN) == 0);
  CHECK(pthread_create(&thread, &small, on_small_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
  tell("on_small_thread", seconds);
  return 0;
}
