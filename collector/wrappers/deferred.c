#include "deferred.h"

#include "skipped.h"

static struct request deferred = {.later = &deferred, .earlier = &deferred};

void skip_operation(struct thread *thread, uint8_t kind, const struct operation *operation) {
  if (kind == WIRE_SEND || kind == WIRE_START_SEND)
    skip(thread, WIRE_SKIPPED_SENDS, operation->comm, operation->peer, operation->tag);
  else if (kind == WIRE_RECEIVE)
    skip(thread, WIRE_SKIPPED_RECEIVES, operation->comm, operation->peer, operation->tag);
  else if (kind == WIRE_COLLECTIVE || kind == WIRE_START_COLLECTIVE)
    skip(thread, WIRE_SKIPPED_COLLECTIVES, operation->comm, 0, 0);
}

INLINE bool may_equal(uint32_t a, uint32_t b) { return a == b || !a || !b; }

/* A receive must not be tallied ahead of a deferred one, listed before `end`, that competes with it. */
RARE static void keep_order(struct thread *thread, const struct operation *receive, const struct request *end) {
  for (const struct request *open = deferred.later; open != end; open = open->later)
    if (open->operation.comm == receive->comm && may_equal(open->operation.peer, receive->peer) &&
        may_equal(open->operation.tag, receive->tag))
      return write_backlog(thread);
}

void skip_whole(struct thread *thread, uint8_t kind, const struct operation *operation) {
  backlog_lock();
  if (kind == WIRE_RECEIVE) keep_order(thread, operation, &deferred);
  skip_operation(thread, kind, operation);
  backlog_unlock();
}

void start_paused(struct thread *thread, struct request *request) {
  request->number = 0;
  if (!is_receive(&request->operation)) return skip_operation(thread, request->operation.kind, &request->operation);
  backlog_lock();
  request->earlier = deferred.earlier;
  request->later = &deferred;
  deferred.earlier = request->earlier->later = request;
  note_backlog();
  backlog_unlock();
}

void write_backlog(struct thread *thread) {
  backlog_lock();
  write_skipped(thread);
  for (struct request *request = deferred.later, *later; request != &deferred; request = later) {
    later = request->later; /* once it has a number, another thread may end it */
    write_start(thread, request);
  }
  deferred.later = deferred.earlier = &deferred;
  has_backlog = false;
  backlog_unlock();
}

bool settle_deferred(struct thread *thread, struct request *request) {
  backlog_lock();
  if (!request->number) keep_order(thread, &request->operation, request);
  if (!request->number) {
    request->earlier->later = request->later;
    request->later->earlier = request->earlier;
  }
  backlog_unlock();
  return request->number;
}
