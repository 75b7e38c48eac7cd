/* Notes the bytes that one-sided and file calls move. */
#pragma once

#include "requests.h"

enum direction { TRANSFER_PUT, TRANSFER_GET, TRANSFER_WRITE, TRANSFER_READ };

INLINE void note_transfer(struct thread *thread, enum direction direction, uint64_t bytes) {
  if (thread->site && bytes) thread->calls.at = put(put(put(call_operation(thread), WIRE_TRANSFER), direction), bytes);
}

/* A library may leave the status of an empty read unfilled. */
INLINE void note_read(struct thread *thread, uint64_t asked, const MPI_Status *status) {
  uint64_t bytes = asked ? bytes_received(status) : 0;
  note_transfer(thread, TRANSFER_READ, bytes < asked ? bytes : asked);
}
