/* Notes the point-to-point operations of calls that the library accepted. */
#pragma once

#include "requests.h"

/* How a call treats its operation. */
enum manner { BLOCKING, IMMEDIATE, PERSISTENT };

/* The request is NULL for a blocking call. */
void note_send(struct thread *thread, enum manner manner, MPI_Count count, MPI_Datatype type, int dest, int tag,
               MPI_Comm comm, const MPI_Request *request);
void note_buffered_init(struct thread *thread, MPI_Count count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
                        MPI_Request request);
/* The kind is WIRE_START_SEND or WIRE_POST. */
void note_partitioned_init(struct thread *thread, uint8_t kind, uint64_t bytes, int peer, int tag, MPI_Comm comm,
                           MPI_Request request);
void note_post(struct thread *thread, enum manner manner, int source, int tag, MPI_Comm comm, MPI_Request request);
/* Also takes a receive that failed, which may have consumed a message. */
void note_receive(struct thread *thread, int error, int source, int tag, MPI_Comm comm, const MPI_Status *status);
/* The message is NULL unless the probe is a matched one. */
void note_probe(struct thread *thread, int source, MPI_Comm comm, const MPI_Status *status, const MPI_Message *message);

/* Whether a call with this result moved its messages, if only to truncate one. */
INLINE bool took_place(int error) { return LIKELY(error == MPI_SUCCESS) || error_class(error) == MPI_ERR_TRUNCATE; }
