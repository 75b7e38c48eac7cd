/* Communicators. Their members agree on a key for each without a message: it follows from the parent's
 * key, the members, and how many were made that way before. */
#pragma once

#include <mpi.h>

#include "definitions.h"
#include "handles.h"

struct comm {
  struct entry entry;
  uint32_t id;
  uint64_t key;
  uint64_t children; /* made by calls that are collective over this one, so in one order everywhere */
  struct neighbours *neighbours; /* NULL until needed */
  bool is_inter, has_neighbours_defined;
  int rank, size, remote_size;
  struct rank_list local, remote;
};

extern struct handles comms;
/* Counts those made and freed. */
extern HIDDEN _Atomic uint64_t comm_changes;
/* NULL until MPI has started. */
extern HIDDEN struct comm *world;

/* Asks the library nothing, so the handle may be invalid. */
INLINE struct comm *comm_find(MPI_Comm handle) {
  if (LIKELY(handle == MPI_COMM_WORLD)) return world;
  return handle == MPI_COMM_NULL ? NULL : (struct comm *)handles_find(&comms, (uintptr_t)handle, UINT64_MAX);
}

/* Defines the world, which ranks refer to even in a program that has only sessions. */
void comms_start(int rank, int size);

/* Defines a communicator whose making we did not see, or that has no parent common to its members. The tag
 * tells apart those that threads may make in any order. */
struct comm *comm_discover(MPI_Comm handle, const char *tag);
/* Defines it only once, however many threads meet it together. */
struct comm *comm_find_or_discover(MPI_Comm handle);
/* Defines the result of a call that is collective over the parent; the handle may be null. */
struct comm *comm_derive(struct comm *parent, MPI_Comm handle);
/* Likewise for a duplicate, which a non-blocking call may not have finished. */
void comm_duplicate(struct comm *parent, MPI_Comm handle);
/* Returns a new identity with the same members, for a call that is collective over them. */
uint32_t comm_child_id(struct comm *comm, uint8_t kind);
void comm_name(MPI_Comm handle, const char *name);
/* Drops a handle that a call begun at this time has freed. */
void comm_forget(MPI_Comm handle, uint64_t time);
