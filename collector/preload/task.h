/* What /proc tells of a thread of this process. Safe in a signal handler. */
#pragma once

#include <sys/types.h>

#include "base.h"

/* Gives the calling thread an empty table of descriptors of its own, where these files then stay open. */
bool task_keep_files(void);

/* The time that the thread has waited for a core, without a wait in progress; 0 if the kernel does not count it. */
uint64_t task_delay_ns(pid_t tid);
/* How often it has blocked, or UINT64_MAX if that cannot be read. */
uint64_t task_sleeps(pid_t tid);

struct task_place {
  uintptr_t sp, pc;
  uintptr_t futex, futex_value; /* 0 unless it waits on one */
};

enum task_state { TASK_UNSEEN, TASK_BLOCKED, TASK_ENDED };

/* Fills in the place of a thread that is blocked. */
enum task_state task_find(pid_t tid, struct task_place *place);
