/* Whose call it is, when one MPI call begins within another. */
#pragma once

#include "thread.h"

enum origin {
  FROM_LIBRARY,    /* the library calls itself; also any call that is not safe to record, as from a signal handler */
  FROM_CALLBACK,   /* the library has called the program back */
  FROM_POINTER,    /* it has called through a pointer a function that left no frame, so may be either's */
  FROM_AFTER_JUMP, /* the other call is over, though we did not see it end */
};

EXPORTED enum origin waitall_origin_of(struct thread *thread, struct caller caller);

/* Whether a frame with this stack pointer encloses a call made with that one. Other stacks are a coroutine's. */
INLINE bool is_above(struct stack_bounds own, uintptr_t sp, uintptr_t call_sp) {
  return is_on_stack(own, sp) == is_on_stack(own, call_sp) && sp >= call_sp;
}
