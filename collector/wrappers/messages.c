#include "messages.h"

/* Returns false where there is no message to note. */
INLINE bool address(struct thread *thread, struct operation *operation, int peer, int tag, MPI_Comm handle) {
  if (UNLIKELY(peer == MPI_PROC_NULL)) return false;
  if (UNLIKELY(!thread->comm_id) && !call_comm(thread, handle)) return false;
  operation->comm = LIKELY(thread->comm_id) ? thread->comm_id : thread->comm->id;
  operation->peer = plus_one(peer);
  operation->tag = plus_one(tag);
  return true;
}

void note_send(struct thread *thread, enum manner manner, MPI_Count count, MPI_Datatype type, int dest, int tag,
               MPI_Comm comm, const MPI_Request *request) {
  struct operation send = {.kind = WIRE_START_SEND};
  if (!address(thread, &send, dest, tag, comm)) return;
  send.bytes = bytes_of(count, type);
  if (manner == PERSISTENT) note_persistent(thread, &send, *request);
  else if (manner == BLOCKING || *request == finished_request) note_whole(thread, WIRE_SEND, &send);
  else note_started(thread, &send, (uintptr_t)*request);
}

void note_buffered_init(struct thread *thread, MPI_Count count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
                        MPI_Request request) {
  struct operation send = {.kind = WIRE_START_SEND};
  if (!address(thread, &send, dest, tag, comm)) return;
  send.bytes = bytes_of(count, type);
  struct request *made = note_persistent(thread, &send, request);
  if (made) made->has_sequel = true;
}

void note_partitioned_init(struct thread *thread, uint8_t kind, uint64_t bytes, int peer, int tag, MPI_Comm comm,
                           MPI_Request request) {
  struct operation operation = {.kind = kind, .bytes = bytes};
  if (!address(thread, &operation, peer, tag, comm)) return;
  uint64_t before = count_before(hash_mix(hash_mix(hash_mix(hash_mix(0, kind), operation.comm), operation.peer), operation.tag));
  struct request *made = note_persistent(thread, &operation, request);
  if (made) made->partitioned = (uint32_t)before + 1;
}

void note_post(struct thread *thread, enum manner manner, int source, int tag, MPI_Comm comm, MPI_Request request) {
  struct operation post = {.kind = WIRE_POST};
  if (!address(thread, &post, source, tag, comm)) return;
  if (manner == PERSISTENT) note_persistent(thread, &post, request);
  else note_started(thread, &post, (uintptr_t)request);
}

void note_receive(struct thread *thread, int error, int source, int tag, MPI_Comm comm, const MPI_Status *status) {
  struct operation receive = {.kind = WIRE_POST};
  if (source == MPI_PROC_NULL) return;
  if (LIKELY(error == MPI_SUCCESS)) {
    if (!address(thread, &receive, status->MPI_SOURCE, status->MPI_TAG, comm)) return;
    receive.bytes = bytes_received(status);
    note_whole(thread, WIRE_RECEIVE, &receive);
  } else if (took_place(error) && address(thread, &receive, source, tag, comm)) {
    note_failed(thread, &receive, status, error);
  }
}

void note_probe(struct thread *thread, int source, MPI_Comm comm, const MPI_Status *status, const MPI_Message *message) {
  struct operation probe = {.kind = WIRE_MATCH};
  if (source == MPI_PROC_NULL || !address(thread, &probe, status->MPI_SOURCE, status->MPI_TAG, comm)) return;
  if (message) note_started(thread, &probe, (uintptr_t)*message);
  else note_whole(thread, WIRE_PROBE, &probe);
}
