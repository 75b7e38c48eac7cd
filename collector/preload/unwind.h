/* Walks a stack by its call frame information, taking no lock and never faulting. Where that is missing or wrong it
 * reads the code instead, and keeps the callers so found only if they lead to the stack's root.
 *
 * The walk also lists its witnesses: every word of memory on which its result depends, in an order
 * where each word's address follows from the words before it. If a later call starts from the same
 * stack pointer and finds the same words, a walk would take the very same steps. That holds for
 * frames of variable size too, whose saved frame pointers are witnesses like the return addresses. */
#pragma once

#include "cfi.h"
#include "lookahead.h"

#define DEEPEST_STACK 1024
#define MOST_WITNESSES (8 * DEEPEST_STACK)

struct witness {
  const uintptr_t *slot;
  uintptr_t value;
};

struct walk {
  /* The addresses of instructions, innermost first. There is room for as many Python frames; see python.h. */
  uintptr_t frames[2 * DEEPEST_STACK];
  size_t depth;
  bool truncated;
  bool has_passed_signal; /* one of the frames was interrupted, and made no call */
  /* The witnesses prove the walk only if this is set. */
  bool proven;
  size_t witness_count;
  struct witness witnesses[MOST_WITNESSES];

  /* The rest is working space. */
  struct peephole stack;
  struct code_reader code;
  struct lookahead ahead;
  bool is_at_call;      /* the current frame has called the one before it */
  size_t certain_depth; /* how many frames stand even if the root is not reached */
  struct registers registers, caller;
  struct frame_rules rules;
  ucontext_t context;
};

INLINE void add_witness(struct walk *walk, uintptr_t address, uintptr_t value) {
  if (walk->witness_count == MOST_WITNESSES) walk->proven = false;
  else walk->witnesses[walk->witness_count++] = (struct witness){(const uintptr_t *)address, value};
}

struct stack_bounds {
  uintptr_t low, high;
};

INLINE bool is_on_stack(struct stack_bounds stack, uintptr_t address) { return address >= stack.low && address < stack.high; }

/* Walks from where a signal interrupted the thread. */
void unwind_interrupted(struct walk *walk, struct stack_bounds stack, const ucontext_t *context);

/* Walks the stack of another thread, which is blocked and of whose registers only these two are known. Returns whether
 * it reached the root. The thread may wake or end meanwhile: the walk is then harmless, but the caller must discard it. */
bool unwind_blocked(struct walk *walk, struct stack_bounds stack, uintptr_t pc, uintptr_t sp);

/* Walks from the caller of a function further up this stack, given that function's frame pointer
 * and the stack pointer with which it was called. It may be told to stop at some frame, which is then the last. */
void unwind_caller(struct walk *walk, struct stack_bounds stack, uintptr_t frame_pointer, uintptr_t caller_sp,
                   bool (*stops_at)(uintptr_t instruction));
