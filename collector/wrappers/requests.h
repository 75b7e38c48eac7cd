/* Operations, and the requests that stand for those in progress. */
#pragma once

#include "call.h"
#include "types.h"

/* An operation as its record has it. */
struct operation {
  uint8_t kind; /* the record that starts it: WIRE_START_SEND, WIRE_POST, WIRE_MATCH or WIRE_START_COLLECTIVE */
  uint32_t comm;
  union {
    struct { uint32_t peer, tag; };     /* plus one */
    struct { uint32_t pattern, root; }; /* the root plus one */
  };
  uint64_t bytes;
};

struct request {
  struct entry entry;
  struct operation operation;
  uint64_t number; /* 0 if it started during a pause */
  uint32_t thread;
  bool is_persistent, is_active, is_cancelling;
  bool is_simple; /* a message whose start is written, and that is neither persistent nor being cancelled */
  struct request *later, *earlier; /* in the list of deferred receives */
  /* These are set for persistent requests alone. */
  uint64_t payload;
  uint32_t partitioned; /* its place in the order of creation, from 1; 0 if it is not partitioned */
  bool has_sequel; /* each start is followed by the record of a buffered send, or of a payload */
};

/* The handle that the library gives to every send that finished at once; else the null request. */
extern MPI_Request finished_request;

/* Finds that handle, once. Any communicator serves. */
void requests_start(MPI_Comm comm);

/* Writes an operation that the call both starts and completes, as this kind of record. */
void note_whole(struct thread *thread, uint8_t kind, const struct operation *operation);
/* Writes the start of an operation, and follows its handle. */
void note_started(struct thread *thread, const struct operation *operation, uintptr_t handle);
/* Follows a persistent request, which starts nothing yet. Returns NULL without memory. */
struct request *note_persistent(struct thread *thread, const struct operation *operation, MPI_Request handle);
/* Gives a persistent collective the payload to write at each start. */
void keep_payload(MPI_Request handle, uint64_t bytes);
/* Takes the handles before and after the call: Open MPI replaces a request that it is still using. */
void note_starts(struct thread *thread, int count, const MPI_Request *before, const MPI_Request *after);
/* Called before MPI_Pready, since another thread may then end the request and start it again. The number is 0 for none. */
struct request copy_partitioned(MPI_Request handle);
void note_ready(struct thread *thread, const struct request *request);
/* Writes how the operation of a handle ended, given the library's status and error for it. */
void note_completed(struct thread *thread, uintptr_t handle, const MPI_Status *status, int error);
/* Writes an operation that started and failed within the call. */
void note_failed(struct thread *thread, const struct operation *operation, const MPI_Status *status, int error);
void note_freed(struct thread *thread, uintptr_t handle);
/* Called before MPI_Cancel, since another thread may complete the request at once. */
void note_cancelling(const MPI_Request *handle);
/* Lets a new handle stand for the operation of an old one. */
void request_rename(struct thread *thread, uintptr_t from, uintptr_t to);

INLINE void write_operation(struct thread *thread, uint8_t kind, const struct operation *operation) {
  uint8_t *at = put3(put(call_operation(thread), kind), operation->comm, operation->peer, operation->tag);
  bool has_bytes = kind != WIRE_POST && kind != WIRE_MATCH && kind != WIRE_PROBE;
  thread->calls.at = has_bytes ? put(at, operation->bytes) : at;
}

INLINE void write_payload(struct thread *thread, uint64_t bytes) {
  if (thread->site && bytes) thread->calls.at = put(put(call_operation(thread), WIRE_PAYLOAD), bytes);
}

INLINE bool is_receive(const struct operation *operation) {
  return operation->kind == WIRE_POST || operation->kind == WIRE_MATCH;
}

INLINE void write_start(struct thread *thread, struct request *request) {
  write_operation(thread, request->operation.kind, &request->operation);
  request->thread = thread->number;
  PUBLISH(request->number, thread->calls.request++);
}

INLINE uint64_t bytes_received(const MPI_Status *status) {
#if defined(OPEN_MPI)
  return status->_ucount;
#else
  int count = 0;
  MPI_Count large = 0;
  PMPI_Get_count(status, MPI_BYTE, &count);
  if (LIKELY(count >= 0)) return (uint64_t)count;
  PMPI_Get_elements_x(status, MPI_BYTE, &large);
  return large > 0 ? (uint64_t)large : 0;
#endif
}

INLINE int error_class(int error) {
  int class = error;
  if (error != MPI_SUCCESS) PMPI_Error_class(error, &class);
  return class;
}
