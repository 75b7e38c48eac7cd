/* The beginning and end of a recorded MPI call. A wrapper calls, in order: call_begin, call_enter,
 * the library, call_returned, whatever notes its operations, and call_end. */
#pragma once

#include <mpi.h>

#include "clock.h"
#include "comms.h"
#include "thread.h"

/* Returns NULL for a call that is not to be recorded. */
struct thread *call_begin(struct caller caller);
/* Finds the call's site, and so has it recorded even during a pause. */
void call_locate(struct thread *thread, struct caller caller);
/* Shows the call as in progress. The peer and tag are MPI's, or negative for none. */
void call_enter(struct thread *thread, MPI_Comm comm, int peer, int tag);
/* Follows call_enter in a function on files. */
void call_enters_file(const struct thread *thread);
/* Written as a cleanup function, so that an exception thrown by an error handler also ends the call. */
void call_end(struct thread **thread);

/* Ends the calls that a jump to this stack pointer leaves. */
void call_leave(struct thread *thread, uintptr_t sp);
/* Follows a change to pvars_are_on, of which ordinary calls would not learn. */
void call_settings_changed(void);
/* Writes the call's time from `start` to `end` as a stretch of it. */
void call_write_part(struct thread *thread, uint64_t start, uint64_t end);

/* Sets the site so that the thread's own signal handler sees it at once. */
INLINE void set_site(struct thread *thread, uint32_t site) {
  atomic_signal_fence(memory_order_seq_cst);
  thread->site = site;
  atomic_signal_fence(memory_order_seq_cst);
}

/* Shows the call as in progress from now, for a reader who finds the process dead. */
INLINE void call_show(struct thread *thread, int32_t peer, int32_t tag) {
  struct wire_chunk_header *header = thread->calls.header;
  header->call_site = thread->site;
  header->call_comm = thread->comm_id;
  header->call_peer = peer;
  header->call_tag = tag;
  header->call_start = thread->call_start = clock_ticks();
  PUBLISH(header->call_at, header->used + 1);
}

INLINE void call_returned(struct thread *thread) { thread->call_end = clock_ticks(); }

/* Writes the pending runs of polls, and changes chunks if need be. */
void call_make_room(struct thread *thread);

/* Returns where the next record goes. The caller stores its end in thread->calls.at. */
INLINE uint8_t *call_room(struct thread *thread) {
  if (UNLIKELY(thread->calls.at >= thread->calls.limit)) call_make_room(thread);
  return thread->calls.at;
}

/* The same for one of the call's operations. */
INLINE uint8_t *call_operation(struct thread *thread) {
  thread->has_operations = true;
  return call_room(thread);
}

/* Stores MPI's wildcards, which are negative, as 0. */
INLINE uint32_t plus_one(int value) { return (uint32_t)(UNLIKELY(value < -1) ? -1 : value) + 1; }

/* The call's communicator, or NULL if it cannot be known. Only for a call that the library accepted. */
INLINE struct comm *call_comm(struct thread *thread, MPI_Comm comm) {
  if (UNLIKELY(!thread->comm)) thread->comm = comm_find_or_discover(comm);
  return thread->comm;
}
