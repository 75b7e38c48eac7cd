/* Where the process ran, and what it took there. Safe in a signal handler. */
#pragma once

#include "base.h"

#define MOST_CORES 4096

struct cores {
  uint64_t bits[MOST_CORES / 64];
};

/* The cores that a thread was allowed at most of its samples, if any were. */
struct usual_cores {
  struct cores cores;
  uint64_t lead;
  bool is_known;
};

struct thread;

/* For a sample of the calling thread. */
void placement_sample(struct usual_cores *usual);
/* Forgets the calling thread's samples: while MPI starts, it binds the thread to each core in turn. Takes the log's lock. */
void placement_restart(void);
/* Begins a new log. */
void placement_prepare(void);
/* These two need the log's lock. */
void placement_add_thread(const struct thread *thread);
void placement_remove_thread(const struct thread *thread);
/* Writes how things stand. Takes the log's lock. */
void placement_define(void);
