/* Ours has two halves, of which the kernel knows one. A signal for the program leaves the kernel's frame at the top
 * of that half, and its handler then runs on the program's stack. The next signal would be put at the same top, so
 * the kernel is given the other half meanwhile. Returning from the signal restores the first; after a longjmp out
 * of the handler the second serves as well. */
#include "signal_stack.h"

#include <errno.h>

#include "machine.h"
#include "next.h"
#include "system.h"
#include "thread.h"

/* Also serves the handlers of a program that asks for a signal stack and sets none. */
#define HALF_SIZE (256u << 10)
#define GUARD_SIZE (64u << 10)
#define WHOLE_SIZE (GUARD_SIZE + 2 * HALF_SIZE)
/* Linux's SS_AUTODISARM. A handler on such a stack may be left and resumed later, so the kernel keeps that one. */
#define AUTODISARM (1u << 31)

/* Marked as a signal frame, since unwinders let only those lead to a lower address. */
HIDDEN void call_on_stack(void *argument, void (*function)(void *), uintptr_t top);
__asm__(".pushsection .text\n.balign 16\n.globl call_on_stack\n.hidden call_on_stack\n.type call_on_stack, %function\n"
        "call_on_stack:\n.cfi_startproc\n.cfi_signal_frame\n"
#ifdef __x86_64__
        "push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n.cfi_def_cfa_register %rbp\n"
        /* The function may end in a jump to syscall, which reads the word above the return address. */
        "and $-16, %rdx\nlea -16(%rdx), %rsp\ncall *%rsi\n"
        "leave\n.cfi_def_cfa %rsp, 8\n.cfi_restore %rbp\nret\n"
#else
        "stp x29, x30, [sp, -16]!\n.cfi_def_cfa_offset 16\n.cfi_offset x29, -16\n.cfi_offset x30, -8\n"
        "mov x29, sp\n.cfi_def_cfa_register x29\n"
        "and sp, x2, -16\nblr x1\nmov sp, x29\n"
        "ldp x29, x30, [sp], 16\n.cfi_def_cfa sp, 0\n.cfi_restore x29\n.cfi_restore x30\nret\n"
#endif
        ".cfi_endproc\n.size call_on_stack, . - call_on_stack\n.popsection");

#define HERE ((uintptr_t)__builtin_frame_address(0))

static int tell_kernel(const stack_t *stack, stack_t *old) { return (int)syscall(SYS_sigaltstack, stack, old); }

static struct signal_stack *own_stack(void) {
  return waitall_self && waitall_self->signal_stack.memory ? &waitall_self->signal_stack : NULL;
}

static bool is_ours(const struct signal_stack *stack, uintptr_t address) {
  return address - (uintptr_t)stack->memory < WHOLE_SIZE;
}

bool signal_stack_is_programs(uintptr_t address) {
  const struct signal_stack *stack = own_stack();
  return stack && address - (uintptr_t)stack->programs.ss_sp < stack->programs.ss_size;
}

static stack_t half(const struct signal_stack *stack, bool upper) {
  return (stack_t){.ss_sp = stack->memory + GUARD_SIZE + upper * HALF_SIZE, .ss_size = HALF_SIZE};
}

static void take_over(struct signal_stack *stack) {
  stack_t ours = half(stack, true);
  tell_kernel(NULL, &stack->programs);
  if ((unsigned)stack->programs.ss_flags & AUTODISARM || tell_kernel(&ours, NULL) != 0)
    stack->programs = (stack_t){.ss_flags = SS_DISABLE};
}

/* A runtime that makes its own system calls may have replaced ours. */
static bool give_back(const struct signal_stack *stack) {
  stack_t present;
  tell_kernel(NULL, &present);
  return !is_ours(stack, (uintptr_t)present.ss_sp) || tell_kernel(&stack->programs, NULL) == 0;
}

bool signal_stack_start(struct signal_stack *stack) {
  if (stack->memory) return true; /* inherited by fork */
  if (!(stack->memory = system_allocate(WHOLE_SIZE))) return false;
  syscall(SYS_mprotect, stack->memory, (size_t)GUARD_SIZE, PROT_NONE);
  take_over(stack);
  return true;
}

void signal_stack_stop(struct signal_stack *stack) {
  if (stack->memory && give_back(stack)) system_unmap(stack->memory, WHOLE_SIZE);
  stack->memory = NULL;
}

void signal_stack_call(void (*function)(void *), void *argument) {
  const struct signal_stack *stack = own_stack();
  stack_t present;
  tell_kernel(NULL, &present);
  if (!stack || is_ours(stack, HERE) || !is_ours(stack, (uintptr_t)present.ss_sp)) function(argument);
  else call_on_stack(argument, function, (uintptr_t)present.ss_sp + present.ss_size);
}

struct delivery {
  signal_handler *handler;
  int signal;
  siginfo_t *info;
  ucontext_t *context;
  stack_t free_half;
  uint64_t mask;
};

static void run_handler(void *value) {
  struct delivery *delivery = value;
  tell_kernel(&delivery->free_half, NULL);
  system_set_signals(delivery->mask);
  delivery->handler(delivery->signal, delivery->info, delivery->context);
}

static uintptr_t interrupted_sp(const ucontext_t *context) {
  uintptr_t registers[REGISTER_COUNT];
  machine_registers(context, registers);
  return registers[REGISTER_SP];
}

void signal_stack_deliver(signal_handler *handler, int signal, siginfo_t *info, ucontext_t *context) {
  const struct signal_stack *stack = own_stack();
  bool must_move = stack && stack->programs.ss_size && is_ours(stack, HERE) && is_ours(stack, (uintptr_t)context);
  /* One that interrupts another handler stays here, since the top of the program's stack may be in use. */
  if (!must_move || is_ours(stack, interrupted_sp(context)) || signal_stack_is_programs(interrupted_sp(context)))
    return handler(signal, info, context);
  stack_t used = context->uc_stack;
  bool is_upper = used.ss_sp == half(stack, true).ss_sp;
  struct delivery delivery = {handler, signal, info, context, half(stack, !is_upper), system_block_signals()};
  context->uc_stack = stack->programs;
  call_on_stack(&delivery, run_handler, (uintptr_t)stack->programs.ss_sp + stack->programs.ss_size);
  context->uc_stack = used;
}

EXPORTED int sigaltstack(const stack_t *wanted, stack_t *old) {
  struct signal_stack *stack = own_stack();
  if (!stack || !process_is_own()) return NEXT(sigaltstack)(wanted, old);
  if (is_ours(stack, HERE) || signal_stack_is_programs(HERE)) {
    if (wanted) return errno = EPERM, -1;
    if (old) *old = stack->programs;
    if (old && old->ss_size) old->ss_flags = SS_ONSTACK;
    return 0;
  }
  /* The kernel judges the request, with the program's stack in place for the moment. */
  uint64_t mask = system_block_signals();
  give_back(stack);
  int result = tell_kernel(wanted, old);
  take_over(stack);
  system_set_signals(mask);
  return result;
}
