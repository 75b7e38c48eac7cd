#include "followed.h"

#include "memory.h"
#include "messages.h"

struct followed {
  struct entry entry;
  bool is_read;
  uint64_t asked;
  int source, tag;
};

atomic_size_t followed_count;
static struct handles by_request, by_file;

static struct followed *follow(struct thread *thread, struct handles *table, uintptr_t handle, struct followed value) {
  struct followed *followed = allocate(sizeof *followed);
  if (!followed) return NULL;
  *followed = value;
  followed->entry = (struct entry){.handle = handle, .created = thread->call_end};
  followed_count++;
  handles_add(table, &followed->entry);
  return followed;
}

/* The caller frees the result. */
static struct followed *take(struct thread *thread, struct handles *table, uintptr_t handle) {
  struct entry *entry = handles_take(table, handle, thread->call_start);
  if (entry) followed_count--;
  return (struct followed *)entry;
}

void follow_read(struct thread *thread, uint64_t asked, MPI_Request request) {
  if (asked) follow(thread, &by_request, (uintptr_t)request, (struct followed){.is_read = true, .asked = asked});
}

void begin_split_read(struct thread *thread, uint64_t asked, MPI_File file) {
  follow(thread, &by_file, (uintptr_t)file, (struct followed){.is_read = true, .asked = asked});
}

void end_split_read(struct thread *thread, MPI_File file, const MPI_Status *status) {
  struct followed *read = take(thread, &by_file, (uintptr_t)file);
  if (read) note_read(thread, read->asked, status);
  free(read);
}

/* A handle that is no library's, so that the ordinary completion passes the receive by. */
static uintptr_t private_handle(const struct followed *followed) { return ~(uintptr_t)followed; }

#ifdef MPICH
/* MPICH leaves the status of an MPI_Isendrecv empty, so all that is known is what was asked for. */
void note_exchange_post(struct thread *thread, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                        MPI_Request request) {
  static atomic_flag noted_missing = ATOMIC_FLAG_INIT, noted_size = ATOMIC_FLAG_INIT;
  if (source == MPI_PROC_NULL || !call_comm(thread, comm)) return;
  if (source == MPI_ANY_SOURCE || tag == MPI_ANY_TAG) {
    if (!atomic_flag_test_and_set(&noted_missing))
      waitall_note("messages are missing: ", "MPICH does not say what an MPI_Isendrecv with a wildcard received");
    return;
  }
  if (!atomic_flag_test_and_set(&noted_size))
    waitall_note("bytes received may be too high: ", "MPICH gives no size for an MPI_Isendrecv, so its whole buffer counts");
  struct followed *receive = follow(thread, &by_request, (uintptr_t)request,
                                   (struct followed){.asked = bytes_of(count, type), .source = source, .tag = tag});
  struct operation post = {.kind = WIRE_POST, .comm = thread->comm->id, .peer = plus_one(source), .tag = plus_one(tag)};
  if (receive) note_started(thread, &post, private_handle(receive));
}
#else
void note_exchange_post(struct thread *thread, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                        MPI_Request request) {
  (void)count, (void)type;
  note_post(thread, IMMEDIATE, source, tag, comm, request);
}
#endif

static void finish(struct thread *thread, const struct followed *followed, const MPI_Status *status, int error) {
  if (!followed->is_read) {
    MPI_Status assumed = {.MPI_SOURCE = followed->source, .MPI_TAG = followed->tag};
    PMPI_Status_set_elements_x(&assumed, MPI_BYTE, (MPI_Count)followed->asked);
    note_completed(thread, private_handle(followed), &assumed, error);
  } else if (error == MPI_SUCCESS) {
    note_read(thread, followed->asked, status);
  }
}

void finish_followed(struct thread *thread, const struct completion *call, bool has_many, const int *outcount,
                     const int *indices) {
  if (!call->before || call->statuses == MPI_STATUSES_IGNORE) return;
  bool in_status = has_many && error_class(call->error) == MPI_ERR_IN_STATUS;
  if (has_many && call->error != MPI_SUCCESS && !in_status) return;
  for (int i = 0; i < (indices ? *outcount : call->count); i++) {
    int index = indices ? indices[i] : i;
    if (call->after[index] == call->before[index]) continue;
    struct followed *followed = take(thread, &by_request, (uintptr_t)call->before[index]);
    const MPI_Status *status = &call->statuses[has_many ? i : 0];
    if (followed) finish(thread, followed, status, in_status ? status->MPI_ERROR : call->error);
    free(followed);
  }
}

void drop_followed(struct thread *thread, MPI_Request request) { free(take(thread, &by_request, (uintptr_t)request)); }
