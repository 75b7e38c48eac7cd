/* Operations whose end needs more than an ordinary request keeps: those on files, and the halves of an
 * MPI_Isendrecv. They are rare, so completing calls look for them only while there are some. */
#pragma once

#include "completion.h"
#include "transfers.h"

extern atomic_size_t followed_count;

INLINE bool any_followed(void) { return UNLIKELY(atomic_load_explicit(&followed_count, memory_order_relaxed)); }

/* A write asks for no bytes. */
void follow_file_request(struct thread *thread, uint32_t file, uint64_t asked, MPI_Request request);

/* The arguments of one half of an MPI_Isendrecv. */
struct half {
  MPI_Count count;
  MPI_Datatype type;
  int peer, tag;
};

void note_exchange(struct thread *thread, struct half send, struct half receive, MPI_Comm comm, MPI_Request request);

/* The call has one status, or one for each request, or one for each of the indices. */
void finish_followed(struct thread *thread, const struct completion *call, bool has_many, const int *outcount,
                     const int *indices);
void drop_followed(struct thread *thread, MPI_Request request);
