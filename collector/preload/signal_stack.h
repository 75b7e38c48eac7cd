/* A thread's stack for signal handlers. The kernel knows one for each thread, and that is ours, so that a sample
 * spends none of the program's. The one that the program sets is only noted, and its handlers are moved there. */
#pragma once

#include <signal.h>

#include "base.h"

struct signal_stack {
  char *memory; /* NULL for none */
  stack_t programs;
};

typedef void signal_handler(int, siginfo_t *, void *);

/* These act on the calling thread, and need its signals blocked. */
bool signal_stack_start(struct signal_stack *stack);
void signal_stack_stop(struct signal_stack *stack);
/* Calls a function on our stack, since the present one may have little to spare. */
void signal_stack_call(void (*function)(void *), void *argument);

/* Calls a handler that the program installed with SA_ONSTACK, on the stack where it expects to run. */
void signal_stack_deliver(signal_handler *handler, int signal, siginfo_t *info, ucontext_t *context);

/* Whether an address is on the signal stack that the program set for this thread. */
bool signal_stack_is_programs(uintptr_t address);
