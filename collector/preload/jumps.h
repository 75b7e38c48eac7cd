/* An error handler may leave an MPI call by longjmp, and the call must end there. */
#pragma once

#include "thread.h"

/* The wrappers' call_leave, set before any call goes through them. */
extern void (*leave_calls)(struct thread *thread, uintptr_t sp);
