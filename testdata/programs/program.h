/* What the test programs share. Each checks its own results, so a collector that changes
 * them fails the test, and each case is a function whose name the test looks up. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* Keeps a function a frame of its own: not inlined, cloned or merged with a twin. */
#define FRAME __attribute__((noipa))
#define WORLD MPI_COMM_WORLD

#define CHECK(condition)                                                     \
  do {                                                                       \
    if (!(condition)) {                                                      \
      fprintf(stderr, "%s:%d: false: %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                               \
    }                                                                        \
  } while (0)

/* peer is the next rank: the other one of two, or this one when it is alone. */
static int rank, size, peer;

static inline void start_at(int thread_level) {
  int provided;
  MPI_Init_thread(NULL, NULL, thread_level, &provided);
  CHECK(provided >= thread_level);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  peer = (rank + 1) % size;
}

static inline void start(void) { start_at(MPI_THREAD_SINGLE); }

static inline int bytes_in(const MPI_Status *status) {
  int bytes;
  MPI_Get_count(status, MPI_BYTE, &bytes);
  return bytes;
}

/* One call, in the caller's own frame, that sends and receives one message of up to 1 KiB. */
#define ECHO(bytes)                                                                         \
  do {                                                                                      \
    static char echoed[1024];                                                               \
    MPI_Sendrecv_replace(echoed, bytes, MPI_BYTE, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE); \
  } while (0)

#endif
