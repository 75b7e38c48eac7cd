#include "followed.h"

#include "collectives.h"
#include "memory.h"

struct followed {
  struct entry entry;
  bool is_of_file;
  uint32_t file;
  uint64_t asked;
  int source, tag;
};

atomic_size_t followed_count;
static struct handles by_request;

static struct followed *follow(struct thread *thread, MPI_Request request, struct followed value) {
  struct followed *followed = allocate(sizeof *followed);
  if (!followed) return NULL;
  *followed = value;
  followed->entry = (struct entry){.handle = (uintptr_t)request, .created = thread->call_end};
  followed_count++;
  handles_add(&by_request, &followed->entry);
  return followed;
}

/* The caller frees the result. */
static struct followed *take(struct thread *thread, MPI_Request request) {
  struct entry *entry = handles_take(&by_request, (uintptr_t)request, thread->call_start);
  if (entry) followed_count--;
  return (struct followed *)entry;
}

void follow_file_request(struct thread *thread, uint32_t file, uint64_t asked, MPI_Request request) {
  if (asked || request != finished_request)
    follow(thread, request, (struct followed){.is_of_file = true, .file = file, .asked = asked});
}

/* Handles that are no library's, so that the ordinary completion passes the halves by. */
static uintptr_t send_handle(const struct followed *exchange) { return ~(uintptr_t)exchange - 2; }
static uintptr_t receive_handle(const struct followed *exchange) { return ~(uintptr_t)exchange; }

#ifdef MPICH
/* MPICH leaves an earlier request's status in that of an MPI_Isendrecv, so all that is known is what was asked for. */
static MPI_Status exchange_status(const struct followed *exchange, const MPI_Status *status) {
  static atomic_flag noted = ATOMIC_FLAG_INIT;
  (void)status;
  bool is_known = exchange->source != MPI_ANY_SOURCE && exchange->tag != MPI_ANY_TAG;
  if (!is_known && !atomic_flag_test_and_set(&noted))
    waitall_note("messages may be unmatched or mismatched: ", "MPICH does not say what an MPI_Isendrecv with a wildcard received");
  MPI_Status assumed = {.MPI_SOURCE = exchange->source, .MPI_TAG = exchange->tag};
  PMPI_Status_set_elements_x(&assumed, MPI_BYTE, is_known ? (MPI_Count)exchange->asked : 0);
  return assumed;
}
#else
static MPI_Status exchange_status(const struct followed *exchange, const MPI_Status *status) { return (void)exchange, *status; }
#endif

void note_exchange(struct thread *thread, struct half send, struct half receive, MPI_Comm comm, MPI_Request request) {
  bool sends = send.peer != MPI_PROC_NULL, receives = receive.peer != MPI_PROC_NULL;
  if (!(sends || receives) || !call_comm(thread, comm)) return;
  if (!receives) return note_send(thread, IMMEDIATE, send.count, send.type, send.peer, send.tag, comm, &request);
  struct followed asked = {.asked = bytes_of(receive.count, receive.type), .source = receive.peer, .tag = receive.tag};
  if (asked.source == MPI_ANY_SOURCE && peer_count(thread->comm) == 1) asked.source = 0;
  const struct followed *exchange = follow(thread, request, asked);
  if (!exchange) return;
  struct operation half = {.kind = WIRE_START_SEND, .comm = thread->comm->id, .peer = plus_one(send.peer), .tag = plus_one(send.tag)};
  if (sends) {
    half.bytes = bytes_of(send.count, send.type);
    note_started(thread, &half, send_handle(exchange));
  }
  half = (struct operation){.kind = WIRE_POST, .comm = half.comm, .peer = plus_one(receive.peer), .tag = plus_one(receive.tag)};
  note_started(thread, &half, receive_handle(exchange));
}

static void finish(struct thread *thread, const struct followed *followed, const MPI_Status *status, int error) {
  if (!followed->is_of_file) {
    MPI_Status received = exchange_status(followed, status);
    note_completed(thread, send_handle(followed), status, took_place(error) ? MPI_SUCCESS : error);
    note_completed(thread, receive_handle(followed), &received, error);
  } else if (error == MPI_SUCCESS) {
    note_file_use(thread, followed->file);
    note_read(thread, followed->file, followed->asked, status);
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
    struct followed *followed = take(thread, call->before[index]);
    const MPI_Status *status = &call->statuses[has_many ? i : 0];
    if (followed) finish(thread, followed, status, in_status ? status->MPI_ERROR : call->error);
    free(followed);
  }
}

void drop_followed(struct thread *thread, MPI_Request request) {
  struct followed *followed = take(thread, request);
  if (followed && !followed->is_of_file) {
    note_freed(thread, send_handle(followed));
    note_freed(thread, receive_handle(followed));
  }
  free(followed);
}
