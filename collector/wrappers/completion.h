/* The Wait and Test families. Completion overwrites the handles, so they are copied first, and
 * statuses that the program ignores are supplied. */
#pragma once

#include "requests.h"

/* Returns a copy of the handles, or NULL if they are not valid, which the library will report. */
const MPI_Request *keep_handles(struct thread *thread, int count, const MPI_Request *handles);
/* Returns statuses for the library to fill. */
MPI_Status *ensure_statuses(struct thread *thread, int count, MPI_Status *statuses);

/* What a completing call was given and what it returned. */
struct completion {
  int error, count;
  const MPI_Request *before, *after;
  const MPI_Status *statuses;
};

/* A flag is NULL for a call that waits, and the index for one that takes a single request. */
void note_one(struct thread *thread, const struct completion *call, const int *flag, const int *index);
void note_all(struct thread *thread, const struct completion *call, const int *flag);
void note_some(struct thread *thread, const struct completion *call, const int *outcount, const int *indices);
