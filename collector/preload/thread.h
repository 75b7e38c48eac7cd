/* What the collector keeps for each thread. */
#pragma once

#include <pthread.h>
#include <time.h>

#include "lock.h"
#include "memo.h"
#include "off_cpu.h"
#include "placement.h"
#include "signal_stack.h"
#include "stream.h"

/* Memory that the wrappers reuse from call to call. */
struct scratch {
  void *data;
  size_t size;
};

struct thread {
  /* Set inside a wrapper, where the library's calls to itself are not the program's. */
  bool busy;
  bool ends_carefully; /* the call needs more than its record when it ends */
  bool has_operations, is_poll;
  /* The call in progress. Samples that fall within it take its site. */
  uint32_t site;
  /* The process's count of changes when calls were last found to be ordinary; 0 if they are not. */
  uint64_t ordinary_at;
  /* The weight of samples that fell before their call's site was known. */
  volatile uint64_t held_cpu_ns;
  uint64_t call_start, call_end;
  uintptr_t call_sp; /* the stack pointer with which the wrapper was called */
  struct nesting *nesting; /* see wrappers/nesting.h */
  struct comm *comm;
  uint32_t comm_id; /* kept apart, since another thread may free the communicator during a blocking call */
  struct stream calls;
  /* The communicator that it last looked up, which holds while the count of their changes is the same. */
  struct {
    uintptr_t handle;
    uint64_t changes;
    struct comm *comm;
  } last_comm;

  struct scratch handles, statuses;
  /* Unused entries of the request table; each starts with a pointer to the next. */
  void *spare_requests;
  size_t spare_count;
  struct memos memos;
  struct member *member; /* see openmp.h */

  /* Guards the samples with their counts, and changes of chunk. Whoever needs the log's lock too takes that first,
   * or is ready to give up. */
  struct lock lock;
  struct stream samples;
  /* Readings of the thread's clock. */
  uint64_t sampled_cpu_ns, rest_until_cpu_ns;
  uint64_t unsampled_cpu_ns, unsaved_ns;
  /* When its last yield returned, and the call_start then. */
  uint64_t yield_ended_ns, yield_call_start;
  /* Its spinning around yields since the last tick, and how much of that has had a sample. */
  volatile uint64_t spun_ns;
  uint64_t sampled_spun_ns;
  clockid_t clock;
  struct off_cpu off_cpu;
  volatile bool is_looked_at; /* by the watcher, which holds the lock only for this thread's own work */
  struct usual_cores usual;
  int timer;
  bool has_timer;
  volatile bool blocks_signal, holds_signal; /* see signal_mask.c */
  struct signal_stack signal_stack;
  /* The start function, if it is known, and its callers. */
  struct {
    uintptr_t frames[8];
    size_t depth;
  } start;

  pid_t tid;
  pthread_t handle;
  bool is_of_mpi; /* the MPI library started it */
  const volatile bool *at_own_work;
  uint32_t number; /* 0 until it has recorded something */
  struct stack_bounds stack;
  struct thread *next, **link;
  /* Two, since a sample may interrupt the walk of a call. */
  struct walk call_walk, sample_walk;
};

extern EXPORTED __thread struct thread *waitall_self __attribute__((tls_model("initial-exec")));

/* The list of threads changes only under both this lock and the log's, which is taken second. */
extern struct lock threads_lock;
/* These need that lock, which may be released in between. Threads that begin meanwhile are left out. */
void threads_rewind(void);
struct thread *threads_next(void);

/* Adopts the calling thread and, from now on, every thread that the program creates. */
void threads_start(void);
/* Returns the calling thread, newly adopted, or NULL if recording is off. */
EXPORTED struct thread *waitall_adopt_thread(void);
/* Calls a function for every thread, holding the log's lock. */
void threads_visit(void (*visit)(struct thread *));
/* What is known of a thread from its creation. */
struct thread_origin {
  const void *function;
  uint64_t created_ns; /* or 0 */
  bool is_of_mpi;
};

/* Adopts a new thread that is about to call its start function. */
void thread_begin(struct thread_origin origin);
/* In a forked child, gives the surviving thread new streams and a new timer. Needs signals blocked. */
void threads_restart(void);
bool thread_is_main(const struct thread *thread);
/* Whether a sanitizer in the program keeps us out of new threads. */
bool is_under_sanitizer(void);

/* These need the log's lock. */

struct thread *threads_first(void);
/* Returns the number of a new thread in the log. */
uint32_t thread_define(pid_t tid);
/* Writes the definitions that precede a new chunk of the thread. */
void thread_announce(struct thread *thread);

/* These are safe in a signal handler. */

/* Gives a stream of the calling thread its next chunk. */
EXPORTED void waitall_next_chunk(struct thread *thread, struct stream *stream);
/* Writes its chunks to the file, where that cannot be mapped. Needs the thread's lock. */
void thread_save(struct thread *thread);
/* Brings the file up to date, for readers on other hosts too. */
EXPORTED void waitall_flush(void);
