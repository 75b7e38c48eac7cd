#include "inner.h"

#include <pthread.h>

#include "memory.h"
#include "requests.h"

bool inner_is_on;
__thread enum inner_call inner_announced;

/* A non-blocking collective in progress. Its later rounds run in whichever call makes progress. */
struct owner {
  struct owner *next;
  uintptr_t request;
  MPI_Comm handle;
  int tag; /* 0 until its first message */
  uint32_t thread;
  uint64_t number; /* 0 if it started during a pause */
};

static struct owner *owners; /* oldest first */
static pthread_mutex_t owners_lock = PTHREAD_MUTEX_INITIALIZER;

/* Messages wait here until their call proves to be a collective. Those of other calls are dropped. */
static __thread struct {
  struct inner_message *messages;
  size_t count, room;
  uint64_t call_start;
} held;

/* The tag of the receives that the current call has posted for the collective that it starts. */
static __thread int starting_tag;

static pthread_key_t held_key;

static void make_held_key(void) { pthread_key_create(&held_key, free); }

/* Blocking collectives have fixed tags on either side of the range from which the others draw theirs. */
static bool is_drawn(int tag) { return tag <= -27 && tag > -(INT_MAX / 2); }

void inner_incomplete(const char *reason) {
  static atomic_flag told = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&told)) waitall_define_inside(INNER_PARTIAL, reason);
}

static void write_message(struct thread *thread, const struct inner_message *message, const struct owner *owner) {
  uint8_t *at = call_operation(thread);
  uint64_t request = 0;
  if (owner && owner->thread == thread->number) request = thread->calls.request - owner->number;
  else if (owner) at = put(put(put(at, WIRE_FOREIGN), owner->thread), owner->number);
  at = put(put(put(at, message->kind), request), stream_gap(&thread->calls, message->time));
  thread->calls.at = put(put(put(at, message->comm), message->peer), message->bytes);
}

/* A new tag outside a starting call is that of the oldest collective whose first round was local. */
static bool find_owner(const struct inner_message *message, struct owner *copy) {
  struct owner *found = NULL;
  pthread_mutex_lock(&owners_lock);
  for (struct owner *owner = owners; owner; owner = owner->next) {
    if (owner->handle != message->handle) continue;
    if (owner->tag == message->tag) {
      found = owner;
      break;
    }
    if (!found && !owner->tag && inner_announced != INNER_IMMEDIATE) found = owner;
  }
  if (found) {
    found->tag = message->tag;
    *copy = *found;
  }
  pthread_mutex_unlock(&owners_lock);
  return found;
}

static void hold(const struct thread *thread, const struct inner_message *message) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (held.call_start != thread->call_start) held.count = 0;
  held.call_start = thread->call_start;
  if (held.count == held.room) {
    size_t room = 2 * held.room + 64;
    struct inner_message *messages = realloc(held.messages, room * sizeof *messages);
    if (!messages) return waitall_out_of_memory();
    held.messages = messages;
    held.room = room;
    pthread_once(&once, make_held_key);
    pthread_setspecific(held_key, messages);
  }
  held.messages[held.count++] = *message;
}

void inner_posted(const struct inner_message *message) {
  struct owner owner;
  if (is_drawn(message->tag) && !find_owner(message, &owner) && inner_announced == INNER_IMMEDIATE)
    starting_tag = message->tag;
}

void inner_deliver(struct inner_message message) {
  struct thread *thread = waitall_self;
  bool in_call = thread && thread->busy && waitall_process.active;
  struct owner owner;
  message.time = clock_ticks();
  if (!is_drawn(message.tag) || !find_owner(&message, &owner)) {
    if (in_call) hold(thread, &message);
  } else if (owner.number && !in_call) {
    inner_incomplete("a non-blocking collective advanced outside the recorded MPI calls");
  } else if (owner.number && thread->site) {
    write_message(thread, &message, &owner);
  }
}

static void add_owner(const struct thread *thread, MPI_Request request, int tag) {
  struct owner *owner = allocate(sizeof *owner), **link = &owners;
  if (!owner) return;
  *owner = (struct owner){NULL, (uintptr_t)request, (MPI_Comm)thread->comm->entry.handle,
                          tag,  thread->number,     thread->site ? thread->calls.request - 1 : 0};
  pthread_mutex_lock(&owners_lock);
  while (*link) link = &(*link)->next;
  *link = owner;
  pthread_mutex_unlock(&owners_lock);
}

void inner_claim(struct thread *thread, bool must_communicate, const MPI_Request *request) {
  size_t count = held.call_start == thread->call_start ? held.count : 0;
  int tag = starting_tag;
  for (size_t i = 0; i < count; i++) {
    if (thread->site) write_message(thread, &held.messages[i], NULL);
    if (is_drawn(held.messages[i].tag)) tag = held.messages[i].tag;
  }
  if (request && inner_announced != INNER_IMMEDIATE) inner_incomplete("the later rounds of MPI_Comm_idup are not followed");
  bool has_peers = thread->comm->size > 1 || thread->comm->is_inter;
  if (request && *request != finished_request) add_owner(thread, *request, tag);
  else if (!count && thread->site && has_peers && (must_communicate || inner_announced == INNER_BARRIER))
    inner_incomplete("some collectives bypassed Open MPI's point-to-point layer, as shared-memory and offloaded ones do");
  held.count = 0;
  starting_tag = 0;
  inner_announced = INNER_OTHER;
}

void inner_release(uintptr_t request) {
  pthread_mutex_lock(&owners_lock);
  struct owner **link = &owners;
  while (*link && (*link)->request != request) link = &(*link)->next;
  struct owner *owner = *link;
  if (owner) *link = owner->next;
  pthread_mutex_unlock(&owners_lock);
  free(owner);
}
