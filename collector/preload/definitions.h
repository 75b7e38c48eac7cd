/* The definitions lane: what the numbers in the other lanes stand for. Safe in a signal handler. */
#pragma once

#include "base.h"

/* The most that one definition's fields may take. */
#define DEFINITION_SIZE 16384

void definitions_start(void);
/* Begins a new log. */
void definitions_prepare(void);
/* Names the monotonic clock of this process. */
const char *definitions_clock(void);

/* Builds a definition and writes it; the caller holds the log's lock throughout. */
void define_begin(uint32_t kind);
void define_number(uint64_t value);
void define_bytes(const void *data, size_t size);
void define_text(const char *text);
void define_end(void);

/* Needs the lock too. Later readings make the length of a tick more exact. */
void define_clock(void);

void define_mark(uint32_t what, uint64_t time);
void define_note(uint32_t kind, const char *text);

/* These take the lock themselves. */
EXPORTED void waitall_mark(uint8_t what);
void definitions_exit(bool is_withdrawn);
EXPORTED void waitall_define_rank(int rank, int size, const char *job, const char *library);
/* Leaves a warning for whoever reads the experiment. */
EXPORTED void waitall_note(const char *what, const char *detail);
void note_lost_samples(const char *cause);

/* Ranks first, first + stride, and so on. A first of -1 stands for processes outside the world. */
struct rank_run {
  int32_t first, stride, count;
};

struct rank_list {
  struct rank_run *runs;
  size_t count;
};

/* Negative sources, which stand for MPI_PROC_NULL, are left out. */
EXPORTED void waitall_define_neighbours(uint32_t comm, const int *sources, int count);

/* Returns the communicator's number in this log. The site is that of the call that created it, or 0. */
EXPORTED uint32_t waitall_define_comm(uint64_t key, struct rank_list local, struct rank_list remote, uint8_t kind, uint32_t site);
/* Names a communicator, window or file. The last name counts. */
EXPORTED void waitall_define_name(uint32_t comm, const char *name);

/* Returns the performance variable's number in this log. The index is the library's own. */
EXPORTED uint32_t waitall_define_variable(int index, const char *name, const char *class, const char *description);

/* Says how well the messages inside collectives are seen: 0 wholly, 1 partly, 2 not at all. The last one counts. */
EXPORTED void waitall_define_inside(int view, const char *reason);
