/* Notes the collective operations of calls that the library accepted. */
#pragma once

#include "inner.h"
#include "messages.h"

/* The root of a collective that has none. */
#define NO_ROOT MPI_UNDEFINED

/* The request is NULL for a blocking call. */
void note_collective(struct thread *thread, enum manner manner, uint32_t pattern, int root, uint64_t bytes,
                     const MPI_Request *request);

/* Follows note_collective on a root that sends, with all that it gives. */
void note_payload(struct thread *thread, enum manner manner, uint64_t bytes, const MPI_Request *request);

INLINE bool is_root(const struct comm *comm, int root) { return comm && root == (comm->is_inter ? MPI_ROOT : comm->rank); }

/* On an intercommunicator, the root's group holds no share of the data, and its arguments mean nothing. */
INLINE bool has_share(const struct comm *comm, int root) { return !comm->is_inter || root >= 0 || root == NO_ROOT; }

/* How many entries a call's arrays of counts have. */
INLINE int peer_count(const struct comm *comm) { return comm->is_inter ? comm->remote_size : comm->size; }
/* How many neighbours a rank sends to, less those that are MPI_PROC_NULL. */
int destination_count(struct comm *comm);

/* Sums over an array of int or of MPI_Count, with one type for all or one for each. */
#define SUM_BYTES(length, counts, type) sum_bytes(length, counts, sizeof *(counts), &(type), 0)
#define SUM_TYPED_BYTES(length, counts, types) sum_bytes(length, counts, sizeof *(counts), types, 1)
uint64_t sum_bytes(int length, const void *counts, size_t count_size, const MPI_Datatype *types, int type_stride);

/* The same over those neighbours. */
#define SUM_NEIGHBOUR_BYTES(comm, counts, type) sum_neighbour_bytes(comm, counts, sizeof *(counts), &(type), 0)
#define SUM_TYPED_NEIGHBOUR_BYTES(comm, counts, types) sum_neighbour_bytes(comm, counts, sizeof *(counts), types, 1)
uint64_t sum_neighbour_bytes(struct comm *comm, const void *counts, size_t count_size, const MPI_Datatype *types, int type_stride);
