/* Partitioned transfers, which MPI matches only with each other. */
#pragma once

#include "requests.h"

/* The kind is WIRE_START_SEND or WIRE_POST. */
INLINE void note_partitioned(struct thread *thread, uint8_t kind, uint64_t bytes, int peer, int tag, MPI_Comm comm,
                             MPI_Request request) {
  if (peer == MPI_PROC_NULL || !call_comm(thread, comm)) return;
  struct operation operation = {
      .kind = kind, .comm = comm_partitioned_id(thread->comm), .peer = plus_one(peer), .tag = plus_one(tag), .bytes = bytes};
  note_persistent(thread, &operation, request);
}
