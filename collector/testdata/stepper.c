/* Runs planted() one instruction at a time, and keeps its true stack by watching the calls. At every instruction it walks
 * as a sample would, and at every call as for a blocked thread. Prints, for each of the two, how many walks were whole,
 * how many were cut short, and how many named a wrong caller. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "process.h"
#include "unwind.h"

__typeof__(waitall_process) waitall_process;
void planted(void);

static struct { uintptr_t slot, address; } calls[DEEPEST_STACK];
static size_t depth, root_depth, counts[2][3];
static struct stack_bounds stack;
static struct walk walk;

static void judge(size_t *count, size_t callers) {
  bool is_wrong = !walk.truncated && walk.depth != 1 + callers + root_depth;
  for (size_t i = 1; i < walk.depth && i <= callers; i++) is_wrong |= walk.frames[i] + 1 != calls[callers - i].address;
  count[is_wrong ? 2 : walk.truncated]++;
  for (size_t i = 0; is_wrong && i < walk.depth; i++) {
    Dl_info symbol = {0};
    dladdr((void *)walk.frames[i], &symbol);
    fprintf(stderr, "%s%c", symbol.dli_sname ? symbol.dli_sname : "?", i + 1 < walk.depth ? ' ' : '\n');
  }
}

static void on_step(int signal, siginfo_t *info, void *data) {
  (void)signal, (void)info;
  static uintptr_t last_pc, last_sp;
  greg_t *registers = ((ucontext_t *)data)->uc_mcontext.gregs;
  uintptr_t pc = (uintptr_t)registers[REG_RIP], sp = (uintptr_t)registers[REG_RSP], top = *(uintptr_t *)sp;
  bool has_called = sp == last_sp - 8 && top - last_pc - 1 < 15 && pc != top;
  last_pc = pc;
  last_sp = sp;
  if (depth && pc == calls[depth - 1].address && sp > calls[depth - 1].slot && !--depth) registers[REG_EFL] &= ~0x100;
  if (has_called) {
    if (depth) {
      unwind_blocked(&walk, stack, top, sp + 8);
      judge(counts[1], depth);
    }
    calls[depth].slot = sp;
    calls[depth++].address = top;
  }
  if (!depth) return;
  unwind_interrupted(&walk, stack, data);
  if (!root_depth) root_depth = walk.depth - 2;
  judge(counts[0], depth);
}

__attribute__((noinline)) static void start_stepping(void) { __asm__ volatile("pushf; orl $0x100, (%rsp); popf"); }

int main(void) {
  pthread_attr_t attributes;
  size_t size;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, (void **)&stack.low, &size);
  stack.high = stack.low + size;
  /* On a stack of its own, the handler leaves the stale words where they are. */
  static char handler_stack[1 << 17];
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
  planted();
  start_stepping();
  planted();
  for (int i = 0; i < 6; i++) printf("%zu ", counts[i / 3][i % 3]);

  /* A thread that woke, or ended, leaves any values at all. */
  for (uint64_t i = 1, random = 1; i < 500; i++) {
    random = hash_mix(random, i);
    uintptr_t places[] = {random, (uintptr_t)planted + random % 4096, (uintptr_t)printf + random % 65536, stack.high - random % 16384 * 8};
    unwind_blocked(&walk, stack, places[i % 4], places[i % 3 ? 3 : 0]);
  }
}
