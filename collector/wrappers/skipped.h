/* Tallies what passes during a pause. Messages pair by their order, so later ones can be matched only
 * if the analysis knows how many went before. */
#pragma once

#include "call.h"

/* Set while there are tallies or deferred receives, for the first call after the pause to write. */
extern _Atomic bool has_backlog;
/* Sets it. The caller holds the lock. */
void note_backlog(void);

/* The backlog is the process's, since the thread that made it may never call again. The lock nests. */
void backlog_lock(void);
void backlog_unlock(void);

/* The peer and tag are as records have them. */
void skip(struct thread *thread, uint8_t what, uint32_t comm, uint32_t peer, uint32_t tag);
/* Writes the tallies as operations of the current call. Needs the lock. */
void write_skipped(struct thread *thread);
