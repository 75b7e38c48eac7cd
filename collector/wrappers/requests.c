#include "requests.h"

#include "deferred.h"
#include "inner.h"
#include "memory.h"
#include "real.h"

/* Bounds what a thread hoards when it completes what others start. */
#define MOST_SPARE_REQUESTS 4096

static struct handles requests;
MPI_Request finished_request;

/* Two requests that are live together and equal can be nothing but the library's shared one. */
void requests_start(MPI_Comm comm) {
  static atomic_bool is_known;
  if (is_known || comm == MPI_COMM_NULL) return;
  MPI_Request probes[2];
  MPI_Status statuses[2];
  for (int i = 0; i < 2; i++) real.MPI_Isend(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, comm, &probes[i]);
  finished_request = probes[0] == probes[1] ? probes[0] : MPI_REQUEST_NULL;
  real.MPI_Waitall(2, probes, statuses);
  is_known = true;
}

INLINE struct request *new_request(struct thread *thread, const struct operation *operation, uintptr_t handle) {
  struct request *request = thread->spare_requests;
  if (LIKELY(request)) {
    thread->spare_requests = request->entry.next;
    thread->spare_count--;
  } else if (!(request = allocate(sizeof *request))) {
    return NULL;
  }
  /* Field by field: a wide copy would stall on the narrow stores that have just made the operation. */
  request->entry.handle = handle;
  request->entry.created = thread->call_end;
  request->operation.kind = operation->kind;
  request->operation.comm = operation->comm;
  request->operation.peer = operation->peer;
  request->operation.tag = operation->tag;
  request->operation.bytes = operation->bytes;
  request->is_persistent = request->is_active = request->is_cancelling = request->is_simple = false;
  return request;
}

INLINE void release(struct thread *thread, struct request *request) {
  if (UNLIKELY(thread->spare_count == MOST_SPARE_REQUESTS)) return free(request);
  request->entry.next = thread->spare_requests;
  thread->spare_requests = request;
  thread->spare_count++;
}

void note_whole(struct thread *thread, uint8_t kind, const struct operation *operation) {
  if (LIKELY(thread->site)) return write_operation(thread, kind, operation);
  /* A copy, so that only this path needs the operation in memory. */
  skip_whole(thread, kind,
             &(struct operation){operation->kind, operation->comm, {{operation->peer, operation->tag}}, operation->bytes});
}

/* Tells whether the log has the start of a request that is ending. If not, it never will. */
INLINE bool start_is_written(struct thread *thread, struct request *request) {
  if (LIKELY(__atomic_load_n(&request->number, __ATOMIC_ACQUIRE))) return true;
  return is_receive(&request->operation) && settle_deferred(thread, request);
}

INLINE void activate(struct thread *thread, struct request *request) {
  request->is_active = true;
  request->is_cancelling = false;
  if (LIKELY(thread->site)) write_start(thread, request);
  else start_paused(thread, request);
}

void note_started(struct thread *thread, const struct operation *operation, uintptr_t handle) {
  struct request *request = new_request(thread, operation, handle);
  if (!request) return;
  request->is_simple = operation->kind != WIRE_START_COLLECTIVE && LIKELY(thread->site);
  activate(thread, request);
  handles_add(&requests, &request->entry);
}

struct request *note_persistent(struct thread *thread, const struct operation *operation, MPI_Request handle) {
  struct request *request = new_request(thread, operation, (uintptr_t)handle);
  if (!request) return NULL;
  request->is_persistent = true;
  request->partitioned = 0;
  request->has_sequel = false;
  handles_add(&requests, &request->entry);
  return request;
}

void keep_payload(MPI_Request handle, uint64_t bytes) {
  struct request *request = (struct request *)handles_find(&requests, (uintptr_t)handle, UINT64_MAX);
  if (!request) return;
  request->payload = bytes;
  request->has_sequel = true;
}

/* Starts a record whose first field is a request. */
INLINE uint8_t *refer(struct thread *thread, uint8_t kind, const struct request *request) {
  uint8_t *at = call_operation(thread);
  if (LIKELY(request->thread == thread->number)) return put(put(at, kind), thread->calls.request - request->number);
  return put(put(put(put(put(at, WIRE_FOREIGN), request->thread), request->number), kind), 0);
}

/* Written even in a pause, whose tallies are of ordinary messages and cannot tell one request from another. */
OUT_OF_LINE static void start_partitioned(struct thread *thread, struct request *request) {
  request->is_active = true;
  request->is_cancelling = false;
  write_start(thread, request);
  thread->calls.at = put(refer(thread, WIRE_PARTITIONED, request), request->partitioned);
}

struct request copy_partitioned(MPI_Request handle) {
  const struct request *request = (struct request *)handles_find(&requests, (uintptr_t)handle, UINT64_MAX);
  if (!request || !request->is_persistent || !request->partitioned || !request->is_active) return (struct request){0};
  return (struct request){.number = request->number, .thread = request->thread};
}

void note_ready(struct thread *thread, const struct request *request) {
  if (thread->site && request->number) thread->calls.at = refer(thread, WIRE_READY, request);
}

static void write_sequel(struct thread *thread, const struct request *request) {
  if (request->operation.kind == WIRE_START_COLLECTIVE) write_payload(thread, request->payload);
  else thread->calls.at = refer(thread, WIRE_BUFFERED, request);
}

void note_starts(struct thread *thread, int count, const MPI_Request *before, const MPI_Request *after) {
  for (int i = 0; before && i < count; i++) {
    struct request *request = (struct request *)handles_find(&requests, (uintptr_t)before[i], thread->call_start);
    if (!request || !request->is_persistent) continue;
    if (UNLIKELY(request->partitioned)) start_partitioned(thread, request);
    else activate(thread, request);
    if (UNLIKELY(request->has_sequel) && thread->site) write_sequel(thread, request);
    if (UNLIKELY(after[i] != before[i])) request_rename(thread, (uintptr_t)before[i], (uintptr_t)after[i]);
  }
}

INLINE bool was_cancelled(const struct request *request, const MPI_Status *status) {
  int cancelled = 0;
  /* Otherwise the status of a send may be unfilled. */
  if (UNLIKELY(request->is_cancelling)) PMPI_Test_cancelled(status, &cancelled);
  return cancelled;
}

RARE static void end_unwritten(struct thread *thread, const struct request *request, const MPI_Status *status, int error) {
  bool truncated = error_class(error) == MPI_ERR_TRUNCATE;
  if (!is_receive(&request->operation) || (error != MPI_SUCCESS && !truncated) || was_cancelled(request, status)) return;
  struct operation receive = {.comm = request->operation.comm, .bytes = bytes_received(status)};
  receive.peer = plus_one(status->MPI_SOURCE);
  receive.tag = plus_one(status->MPI_TAG);
  if (truncated || !thread->site) skip_operation(thread, WIRE_RECEIVE, &receive);
  else write_operation(thread, WIRE_RECEIVE, &receive);
}

INLINE uint8_t *write_success(struct thread *thread, const struct request *request, const MPI_Status *status) {
  if (!is_receive(&request->operation)) return refer(thread, WIRE_DONE, request);
  uint8_t *at = refer(thread, WIRE_RECEIVED, request);
  at = put3(at, request->operation.comm, plus_one(status->MPI_SOURCE), plus_one(status->MPI_TAG));
  return put(at, bytes_received(status));
}

static void write_end(struct thread *thread, struct request *request, const MPI_Status *status, int error) {
  if (!start_is_written(thread, request)) return end_unwritten(thread, request, status, error);
  const struct operation *operation = &request->operation;
  uint8_t *at;
  if (UNLIKELY(error != MPI_SUCCESS)) {
    bool consumed = is_receive(operation) && error_class(error) == MPI_ERR_TRUNCATE;
    uint32_t peer = operation->peer ? operation->peer : plus_one(status->MPI_SOURCE);
    uint32_t tag = operation->tag ? operation->tag : plus_one(status->MPI_TAG);
    at = put(refer(thread, WIRE_FAILED, request), operation->comm);
    at = put(put(at, consumed ? peer : 0), consumed ? tag : 0);
  } else if (was_cancelled(request, status)) {
    at = refer(thread, WIRE_CANCELLED, request);
  } else {
    at = write_success(thread, request, status);
  }
  thread->calls.at = at;
}

OUT_OF_LINE static void complete_any(struct thread *thread, uintptr_t handle, const MPI_Status *status, int error) {
  struct bucket *bucket = bucket_lock(&requests, handle);
  struct entry **link = bucket_find(bucket, handle, thread->call_start);
  struct request *request = link ? (struct request *)*link : NULL;
  if (request && !request->is_persistent) *link = request->entry.next;
  bucket_unlock(bucket);
  if (!request) return;
  if (UNLIKELY(inner_is_on) && request->operation.kind == WIRE_START_COLLECTIVE) inner_release(handle);
  if (request->is_active) write_end(thread, request, status, error);
  request->is_active = false;
  if (!request->is_persistent) release(thread, request);
}

/* The commonest case is a simple request that is the newest entry of its bucket. */
INLINE struct request *take_simple(struct bucket *bucket, uintptr_t handle, uint64_t time) {
  struct request *request = (struct request *)bucket->first;
  if (UNLIKELY(!request || !is_meant(&request->entry, handle, time) || !request->is_simple)) return NULL;
  bucket->first = request->entry.next;
  return request;
}

INLINE struct request *take_simple_shared(uintptr_t handle, uint64_t time) {
  struct bucket *bucket = bucket_lock(&requests, handle);
  struct request *request = take_simple(bucket, handle, time);
  bucket_unlock(bucket);
  return request;
}

void note_completed(struct thread *thread, uintptr_t handle, const MPI_Status *status, int error) {
  if (UNLIKELY(error != MPI_SUCCESS)) return complete_any(thread, handle, status, error);
  struct request *request = UNLIKELY(handles_are_shared) ? take_simple_shared(handle, thread->call_start)
                                                         : take_simple(bucket_of(&requests, handle), handle, thread->call_start);
  if (UNLIKELY(!request)) return complete_any(thread, handle, status, error);
  thread->calls.at = write_success(thread, request, status);
  release(thread, request);
}

RARE void note_failed(struct thread *thread, const struct operation *operation, const MPI_Status *status, int error) {
  struct request request = {.operation = *operation};
  activate(thread, &request);
  write_end(thread, &request, status, error);
}

void note_freed(struct thread *thread, uintptr_t handle) {
  struct request *request = (struct request *)handles_take(&requests, handle, thread->call_start);
  if (!request) return;
  if (request->is_active && start_is_written(thread, request)) thread->calls.at = refer(thread, WIRE_FREED, request);
  release(thread, request);
}

void note_cancelling(const MPI_Request *handle) {
  if (!handle) return;
  struct bucket *bucket = bucket_lock(&requests, (uintptr_t)*handle);
  struct entry **link = bucket_find(bucket, (uintptr_t)*handle, UINT64_MAX);
  struct request *request = link ? (struct request *)*link : NULL;
  if (request) {
    request->is_cancelling = true;
    request->is_simple = false;
  }
  bucket_unlock(bucket);
}

void request_rename(struct thread *thread, uintptr_t from, uintptr_t to) {
  struct entry *entry = handles_take(&requests, from, thread->call_start);
  if (!entry) return;
  *entry = (struct entry){.handle = to, .created = thread->call_end};
  handles_add(&requests, entry);
}
