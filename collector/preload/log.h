/* The log file of this process, handed out in chunks. It is created when first needed, so that a
 * short-lived process leaves nothing. All of this is safe in a signal handler. */
#pragma once

#include <signal.h>

#include "base.h"

/* One lock guards the file and the definitions. Its holder has all signals blocked, so neither our
 * handler nor the program's can meet it half-way. */
struct log_lock {
  sigset_t signals;
  int saved_errno;
  bool was_at_own_work;
};

void log_lock(struct log_lock *lock);
void log_unlock(const struct log_lock *lock);

struct log_chunk {
  struct wire_chunk_header *header; /* NULL for none */
  uint64_t offset;
  uint32_t size;
  bool buffered; /* ordinary memory, which reaches the file only by log_save */
};

void log_prepare(void);
void log_disown(void);
bool log_is_open(void);

/* These need the lock. */

/* Returns a zeroed chunk of at least this size. When there is none, recording has stopped. */
struct log_chunk log_claim(uint32_t size);
uint64_t log_chunks_claimed(void);
void log_save(const struct log_chunk *chunk);
void log_release(struct log_chunk *chunk);
/* Lowers the size limit to one rank's share of it. */
void log_share_limit(int ranks);
/* Ends recording for good, marks the log, and says so once. */
void log_stop(uint32_t reason, int error);
