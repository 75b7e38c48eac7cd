#include "completion.h"

#include "memory.h"

INLINE void *reserve(struct scratch *scratch, size_t size) {
  if (LIKELY(size <= scratch->size)) return scratch->data;
  free(scratch->data);
  scratch->data = allocate(2 * size);
  scratch->size = scratch->data ? 2 * size : 0;
  return scratch->data;
}

const MPI_Request *keep_handles(struct thread *thread, int count, const MPI_Request *handles) {
  MPI_Request *copy = count > 0 && handles ? reserve(&thread->handles, (size_t)count * sizeof *copy) : NULL;
  for (int i = 0; copy && i < count; i++) copy[i] = handles[i];
  return copy;
}

MPI_Status *ensure_statuses(struct thread *thread, int count, MPI_Status *statuses) {
  if (statuses != MPI_STATUSES_IGNORE || count <= 0) return statuses;
  MPI_Status *ours = reserve(&thread->statuses, (size_t)count * sizeof *ours);
  return ours ? ours : statuses;
}

INLINE void complete(struct thread *thread, const struct completion *call, int index, const MPI_Status *status,
                     int error) {
  if (index < 0 || index >= call->count) return;
  MPI_Request handle = call->before[index];
  if (handle != MPI_REQUEST_NULL && handle != finished_request)
    note_completed(thread, (uintptr_t)handle, status, error);
}

/* After an error that is not in the statuses, only the handles tell which requests it ended. */
RARE static void fail_retired(struct thread *thread, const struct completion *call) {
  for (int i = 0; i < call->count; i++)
    if (call->after[i] != call->before[i]) complete(thread, call, i, call->statuses, call->error);
}

INLINE bool is_usable(const struct completion *call) { return call->before && call->statuses != MPI_STATUSES_IGNORE; }

void note_one(struct thread *thread, const struct completion *call, const int *flag, const int *index) {
  if (!is_usable(call)) return;
  if (LIKELY(call->error == MPI_SUCCESS)) {
    if (!flag || *flag) complete(thread, call, index ? *index : 0, call->statuses, MPI_SUCCESS);
  } else if (error_class(call->error) == MPI_ERR_TRUNCATE) {
    complete(thread, call, index ? *index : 0, call->statuses, call->error);
  } else if (call->statuses) {
    fail_retired(thread, call);
  }
}

RARE static void complete_with_errors(struct thread *thread, struct completion call, int count, const int *indices) {
  for (int i = 0; i < count; i++) {
    const MPI_Status *status = &call.statuses[i];
    if (status->MPI_ERROR != MPI_ERR_PENDING) complete(thread, &call, indices ? indices[i] : i, status, status->MPI_ERROR);
  }
}

static void complete_listed(struct thread *thread, const struct completion *call, int count, const int *indices) {
  if (UNLIKELY(call->error != MPI_SUCCESS)) return complete_with_errors(thread, *call, count, indices);
  for (int i = 0; i < count; i++) complete(thread, call, indices ? indices[i] : i, &call->statuses[i], MPI_SUCCESS);
}

void note_all(struct thread *thread, const struct completion *call, const int *flag) {
  if (!is_usable(call)) return;
  if (LIKELY(call->error == MPI_SUCCESS) ? !flag || *flag : error_class(call->error) == MPI_ERR_IN_STATUS)
    complete_listed(thread, call, call->count, NULL);
}

void note_some(struct thread *thread, const struct completion *call, const int *outcount, const int *indices) {
  if (is_usable(call) && (LIKELY(call->error == MPI_SUCCESS) || error_class(call->error) == MPI_ERR_IN_STATUS))
    complete_listed(thread, call, *outcount == MPI_UNDEFINED ? 0 : *outcount, indices);
}
