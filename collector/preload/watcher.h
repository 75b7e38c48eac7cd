/* A thread of ours that looks where the others are blocked. */
#pragma once

#include "base.h"

/* Whether this process's samples tell time without a core. */
extern volatile bool watcher_has_run;
/* Its own CPU time, which is not the program's. */
extern _Atomic uint64_t watcher_cpu_ns;

/* Begins a new log, in a process that has no watcher. */
void watcher_prepare(void);
/* Starts it unless it runs. Not safe in a signal handler. */
void watcher_start(void);
/* Ends it when the program's last thread ends, as it would keep the process alive. */
void watcher_leave(void);
/* Keeps it from writing while the log is complete. Needs signals blocked. */
void watcher_hold(bool is_held);
/* Says in the log, once, that the process is watched. Needs the log's lock. */
void watcher_define(void);
/* The watcher has no standard error. In that thread, this keeps a warning until the process ends and returns true. */
bool watcher_keeps_warning(const char *what, const char *detail);
