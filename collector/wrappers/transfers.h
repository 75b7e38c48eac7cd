/* Notes the bytes that one-sided and file calls move. */
#pragma once

#include "requests.h"

/* The communicator is the window's or the file's, or 0 if that is unknown. The target is negative for none. */
INLINE void write_access(struct thread *thread, uint8_t what, uint32_t comm, int target, uint64_t bytes) {
  if (!thread->site) return;
  uint8_t *at = put(call_operation(thread), WIRE_ACCESS);
  thread->calls.at = put(put3(at, what, comm, comm ? plus_one(target) : 0), bytes);
}

INLINE void note_file_use(struct thread *thread, uint32_t file) {
  if (file) write_access(thread, WIRE_ACCESS_USE, file, -1, 0);
}

INLINE void note_written(struct thread *thread, uint32_t file, uint64_t bytes) {
  if (bytes) write_access(thread, WIRE_ACCESS_WRITE, file, -1, bytes);
}

/* A library may leave the status of an empty read unfilled. */
INLINE void note_read(struct thread *thread, uint32_t file, uint64_t asked, const MPI_Status *status) {
  uint64_t bytes = asked ? bytes_received(status) : 0;
  if (bytes) write_access(thread, WIRE_ACCESS_READ, file, -1, bytes < asked ? bytes : asked);
}
