/* The C library's functions that ours hide. All are looked up together, before the program can have a signal
 * handler that calls one: dlsym is not safe there. */
#pragma once

#include <aio.h>
#include <mqueue.h>
#include <netdb.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "base.h"

int capset(void *header, const void *data); /* in no header of the C library */

#define NEXT_FUNCTIONS(X)                                                                                          \
  X(sigaction) X(signal) X(__sysv_signal) X(sigaltstack) X(sigprocmask) X(pthread_sigmask) X(sigpending)           \
  X(sigsuspend) X(sigwait) X(sigtimedwait) X(read) X(pthread_create) X(timer_create) X(mq_notify) X(getaddrinfo_a) \
  X(aio_read) X(aio_write) X(aio_fsync) X(lio_listio) X(_exit) X(daemon) X(execve) X(execvpe) X(fexecve) \
  X(unshare) X(setns) X(capset)

struct next_functions {
#define X(name) __typeof__(name) *name;
  NEXT_FUNCTIONS(X)
#undef X
  /* Older C libraries have none. */
  int (*thrd_create)(pthread_t *, int (*)(void *), void *);
};

const struct next_functions *next_functions(void);

#define NEXT(name) (next_functions()->name)
