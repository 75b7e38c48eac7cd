/* What the collector keeps for each thread. */
#pragma once

#include <time.h>

#include "memo.h"
#include "stream.h"

/* Memory that the wrappers reuse from call to call. */
struct scratch {
  void *data;
  size_t size;
};

struct thread {
  /* Set inside a wrapper, where the library's calls to itself are not the program's. */
  bool busy;
  bool has_jumped; /* see jumps.c */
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
  bool ends_carefully; /* the call needs more than its record when it ends */
  struct comm *comm;
  uint32_t comm_id; /* kept apart, since another thread may free the communicator during a blocking call */
  struct stream calls;

  struct scratch handles, statuses;
  /* Unused entries of the request table; each starts with a pointer to the next. */
  void *spare_requests;
  size_t spare_count;
  struct memos memos;

  struct stream samples;
  uint64_t sampled_cpu_ns, rest_until_cpu_ns, unsaved_cpu_ns;
  timer_t timer;
  bool has_timer;

  uint32_t number; /* 0 until it has recorded something */
  struct stack_bounds stack;
  struct thread *next, **link;
  /* Two, since a sample may interrupt the walk of a call. */
  struct walk call_walk, sample_walk;
};

extern EXPORTED __thread struct thread *waitall_self __attribute__((tls_model("initial-exec")));

/* Adopts the calling thread and, from now on, every thread that the program creates. */
void threads_start(void);
/* Returns the calling thread, newly adopted, or NULL if recording is off. */
EXPORTED struct thread *waitall_adopt_thread(void);
/* Calls a function for every thread, holding the log's lock. */
void threads_visit(void (*visit)(struct thread *));
/* In a forked child, detaches the surviving thread from the parent's log. */
void thread_disown(void);

/* Gives a stream of the calling thread its next chunk. Safe in a signal handler. */
EXPORTED void waitall_next_chunk(struct thread *thread, struct stream *stream);
/* Brings the file up to date where it cannot be mapped. Safe in a signal handler. */
EXPORTED void waitall_flush(void);
