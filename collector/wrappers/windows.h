/* Windows and files. Each is like a duplicate of the communicator that it was made on, with collectives of its own.
 *
 * An epoch of post, start, complete and wait is two signals for each origin and target. The target gives one as it
 * posts. Libraries wait for that in any call of the origin's epoch, so those peek at it until MPI_Win_complete takes
 * it and gives the other, which MPI_Win_wait takes. */
#pragma once

#include "transfers.h"

struct peers {
  int *ranks; /* in the window */
  int count;
};

/* A window or a file. */
struct shared {
  struct entry entry;
  uint32_t id;
  struct peers origins, targets; /* of a window's open epochs */
  uint64_t asked;                /* by a file's split read */
};

extern struct handles windows, files;

/* Follows the call that made the handle on thread->comm. */
void window_define(struct thread *thread, MPI_Win handle);
void file_define(struct thread *thread, MPI_File handle, const char *name);
void window_name(MPI_Win handle, const char *name);

/* Asks the library nothing, so the handle may be invalid. The functions below take the NULL that it then returns. */
INLINE struct shared *shared_find(const struct thread *thread, struct handles *table, uintptr_t handle) {
  return (struct shared *)handles_find(table, handle, thread->call_start);
}

INLINE uint32_t shared_id(const struct shared *shared) { return shared ? shared->id : 0; }

void shared_forget(struct thread *thread, struct handles *table, const struct shared *shared);

/* Notes a collective call. The request is NULL for a blocking one. */
void shared_meet(struct thread *thread, const struct shared *shared, const MPI_Request *request);
/* The two halves of a split collective. */
void file_begin_split(struct thread *thread, struct shared *file, int error);
void file_end_split(struct thread *thread, struct shared *file, const MPI_Status *status, int error);

/* Notes a one-sided call. */
void window_access(struct thread *thread, const struct shared *window, int target, uint64_t put, uint64_t got);
void window_post(struct thread *thread, struct shared *window, MPI_Group origins);
void window_start(struct thread *thread, struct shared *window, MPI_Group targets);
void window_complete(struct thread *thread, struct shared *window);
void window_wait(struct thread *thread, struct shared *window);
