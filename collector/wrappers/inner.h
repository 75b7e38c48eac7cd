/* The messages inside Open MPI's collectives: inner_pml.c sees them, and inner.c finds whose they are. */
#pragma once

#include "call.h"

struct inner_message {
  uint8_t kind; /* WIRE_INNER_SEND or WIRE_INNER_RECEIVE */
  MPI_Comm handle;
  int tag;
  uint32_t comm, peer; /* as in the record */
  uint64_t bytes, time;
};

/* What a call is known to be before the library runs it. */
enum inner_call { INNER_OTHER, INNER_BARRIER, INNER_IMMEDIATE };

enum inner_view { INNER_WHOLE, INNER_PARTIAL, INNER_MISSING };

/* True while the library's table holds our functions. */
extern HIDDEN bool inner_is_on;
extern __thread enum inner_call inner_announced;

/* These do nothing on other libraries, or without --inside. */
void inner_pml_start(void);
void inner_pml_stop(void);

INLINE void inner_announce(enum inner_call call) {
  if (UNLIKELY(inner_is_on)) inner_announced = call;
}

/* Learns the tag of a receive that the library has posted. */
void inner_posted(const struct inner_message *message);
/* Takes a message that the library has just sent or received. */
void inner_deliver(struct inner_message message);
/* Gives the call's messages to the collective just noted. The request is NULL for a blocking one. */
void inner_claim(struct thread *thread, bool must_communicate, const MPI_Request *request);
/* Forgets the non-blocking collective of a completed request. */
void inner_release(uintptr_t request);
/* Tells the reader, once, that some messages are not seen. */
void inner_incomplete(const char *reason);
