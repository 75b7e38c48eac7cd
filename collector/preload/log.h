/* The log file of this process, handed out in chunks. It is created when first needed, so that a
 * short-lived process leaves nothing. All of this is safe in a signal handler. */
#pragma once

#include "process.h"

/* One lock guards the definitions. A thread's own chunks are claimed and saved without it, so that a slow file
 * system holds up that thread alone. */
struct log_lock {
  struct own_work work;
};

void log_lock(struct log_lock *lock);
/* For the sampler, which would rather lose a sample than wait for another thread's file I/O. */
bool log_lock_unless_stuck(struct log_lock *lock);
void log_unlock(const struct log_lock *lock);

struct log_chunk {
  struct wire_chunk_header *header; /* NULL for none */
  uint64_t offset;
  uint32_t size;
  bool buffered; /* ordinary memory, which reaches the file only by log_save */
};

/* Begins a new log, in a new process or a forked child. */
void log_prepare(void);
bool log_is_open(void);
/* Whether chunks need log_save. */
bool log_is_buffered(void);

/* These need signals blocked. The first chunk is claimed under the lock. */

/* Returns a zeroed chunk of at least this size. When there is none, recording has stopped. */
struct log_chunk log_claim(uint32_t size);
/* Counts a chunk once readers can find it. */
void log_count_chunk(void);
uint64_t log_chunks_claimed(void);
void log_save(const struct log_chunk *chunk);
void log_release(struct log_chunk *chunk);
/* Sends what has been written to the file server, if there is one. */
void log_sync(void);
/* Lowers the size limit to one rank's share of it. */
void log_share_limit(int ranks);
/* Ends recording for good, marks the log, and says so once. */
void log_stop(uint32_t reason, int error);
