#include "ucx.h"

#include <stdlib.h>
#include <string.h>

#include "process.h"
#include "ucx_imports.h"

enum { VIEW_PARTIAL = 1, VIEW_MISSING = 2 };

/* The start of UCX's ucp_request_param_t. UCX reads only the fields that `given` names. */
typedef void receive_callback(void *request, int8_t status, const void *arrival, void *user_data);
struct parameters {
  uint32_t given, flags;
  void *request;
  receive_callback *callback;
  uint64_t datatype;
  void *user_data;
  uint64_t later_fields[16];
};
enum { GIVEN_CALLBACK = 1 << 1, GIVEN_USER_DATA = 1 << 2, GIVEN_DATATYPE = 1 << 3, ALWAYS_CALL_BACK = 1 << 16 };
enum { CONTIGUOUS_BYTES = 1 << 3 };

/* UCX's ucp_tag_recv_info_t. */
struct arrival {
  uint64_t tag;
  size_t length;
};

/* MPICH's tag for UCX is 16 bits of context, 16 of the sender's rank, and 32 of MPI tag. A context's lowest
 * bit marks collective traffic, and the next three a hidden communicator, which numbers its ranks its own way.
 * Non-blocking collectives, which advance during any call, take higher tags than blocking ones. */
enum { COLLECTIVE_CONTEXT = 1, HIDDEN_CONTEXT = 14, LAST_BLOCKING_TAG = 30 };
INLINE uint32_t context_of(uint64_t tag) { return (uint32_t)(tag >> 48); }
INLINE uint32_t sender_of(uint64_t tag) { return (uint16_t)(tag >> 32); }

struct message {
  struct message *next;
  uint8_t kind; /* of its record; 0 for a receive that failed */
  bool is_over; /* a receive may end on another thread */
  uint64_t tag, time, bytes;
  receive_callback *callback;
  void *user_data;
};

/* The messages of one call, which wait here until the call proves to be a collective. */
static __thread struct {
  struct message *first, *last;
  uint64_t call_start;
} seen;

bool ucx_is_watched;
static void *(*real_send)(void *, const void *, size_t, uint64_t, const struct parameters *);
static void *(*real_receive)(void *, void *, size_t, uint64_t, uint64_t, const struct parameters *);

static void forget_messages(void) {
  for (struct message *message; (message = seen.first);) {
    seen.first = message->next;
    /* UCX still holds a receive that an error left open. */
    if (__atomic_load_n(&message->is_over, __ATOMIC_ACQUIRE)) free(message);
  }
}

/* Returns NULL for a message that is not to be recorded. */
static struct message *add_message(uint64_t tag) {
  struct thread *thread = waitall_self;
  if (!(context_of(tag) & COLLECTIVE_CONTEXT) || (uint32_t)tag > LAST_BLOCKING_TAG) return NULL;
  if (!ucx_is_watched || !thread || !thread->busy || !thread->site) return NULL;
  if (seen.call_start != thread->call_start) forget_messages();
  seen.call_start = thread->call_start;
  struct message *message = calloc(1, sizeof *message);
  if (!message) {
    waitall_out_of_memory();
    return NULL;
  }
  message->tag = tag;
  *(seen.first ? &seen.last->next : &seen.first) = message;
  return seen.last = message;
}

static void end_message(struct message *message, uint8_t kind, uint64_t bytes) {
  message->kind = kind;
  message->bytes = bytes;
  message->time = clock_ticks();
  PUBLISH(message->is_over, true);
}

static void *watch_send(void *endpoint, const void *data, size_t count, uint64_t tag, const struct parameters *how) {
  bool counts_bytes = !(how->given & GIVEN_DATATYPE) || how->datatype == CONTIGUOUS_BYTES;
  struct message *message = counts_bytes ? add_message(tag) : NULL;
  if (message) end_message(message, WIRE_INNER_SEND, count);
  return real_send(endpoint, data, count, tag, how);
}

/* Only now is the size known: some algorithms post more room than they fill. */
static void on_arrival(void *request, int8_t status, const void *arrival, void *data) {
  struct message *message = data;
  receive_callback *callback = message->callback;
  void *user_data = message->user_data;
  if (status == 0) message->tag = ((const struct arrival *)arrival)->tag;
  end_message(message, status ? 0 : WIRE_INNER_RECEIVE, status ? 0 : ((const struct arrival *)arrival)->length);
  callback(request, status, arrival, user_data);
}

static void *watch_receive(void *worker, void *data, size_t count, uint64_t tag, uint64_t mask,
                           const struct parameters *how) {
  bool is_known = (how->given & ~(uint32_t)GIVEN_DATATYPE) == (GIVEN_CALLBACK | GIVEN_USER_DATA | ALWAYS_CALL_BACK);
  struct message *message = is_known ? add_message(tag) : NULL;
  if (!message) return real_receive(worker, data, count, tag, mask, how);
  message->callback = how->callback;
  message->user_data = how->user_data;
  struct parameters ours = {.given = how->given, .callback = on_arrival, .datatype = how->datatype, .user_data = message};
  return real_receive(worker, data, count, tag, mask, &ours);
}

/* Returns the peer plus one, or 0. A send names only an endpoint, whose rank MPICH keeps to itself. */
static uint32_t peer_of(const struct message *message, const struct comm *comm, bool moves_data) {
  /* Calls that make a communicator, window or file may also talk on communicators other than their own. */
  if (!moves_data && !(comm == world && context_of(message->tag) == COLLECTIVE_CONTEXT)) return 0;
  if (message->kind == WIRE_INNER_SEND || comm->is_inter || context_of(message->tag) & HIDDEN_CONTEXT) return 0;
  return sender_of(message->tag) < (uint32_t)comm->size ? sender_of(message->tag) + 1 : 0;
}

void ucx_write_messages(struct thread *thread, bool moves_data) {
  static atomic_bool has_seen_any;
  if (seen.call_start != thread->call_start || !thread->site) forget_messages();
  if (seen.first && !has_seen_any && !atomic_exchange(&has_seen_any, true))
    waitall_define_inside(VIEW_PARTIAL, "on MPICH only contiguous traffic of blocking collectives that reaches UCX is seen, "
                                        "in most builds only that between hosts, and many peers are unknown");
  for (const struct message *message = seen.first; message; message = message->next) {
    if (!__atomic_load_n(&message->is_over, __ATOMIC_ACQUIRE) || !message->kind) continue;
    uint8_t *at = put(put(call_operation(thread), message->kind), 0);
    at = put(put(at, stream_gap(&thread->calls, message->time)), thread->comm->id);
    thread->calls.at = put(put(at, peer_of(message, thread->comm, moves_data)), message->bytes);
  }
  forget_messages();
}

/* MPICH's version text includes its configuration, which may divide the tag otherwise. */
static bool has_known_tags(void) {
  static const char heading[] = "MPICH Version:";
  char text[MPI_MAX_LIBRARY_VERSION_STRING] = "";
  int length;
  PMPI_Get_library_version(text, &length);
  if (strncmp(text, heading, strlen(heading)) || strstr(text, "rankbits")) return false;
  long major = strtol(text + strlen(heading), NULL, 10);
  return major == 4 || major == 5;
}

/* Returns why nothing has been seen so far. */
static const char *start_watching(void) {
  if (!has_known_tags()) return "the layout of this MPI library's messages is not known";
  if (!redirect_import("ucp_tag_send_nbx", (void *)watch_send, (void **)&real_send) ||
      !redirect_import("ucp_tag_recv_nbx", (void *)watch_receive, (void **)&real_receive))
    return "this MPICH does not call UCX in a way that can be watched, or the system refused the change";
  ucx_is_watched = true;
  return "no blocking collective sent through UCX, the only traffic seen on MPICH; most builds bypass it within a host";
}

void ucx_start(void) {
#if defined(OPEN_MPI)
  const bool is_open_mpi = true;
#else
  const bool is_open_mpi = false;
#endif
  if (!is_open_mpi && waitall_setting("inside", 0)) waitall_define_inside(VIEW_MISSING, start_watching());
}
