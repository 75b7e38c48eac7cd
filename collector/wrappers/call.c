#include "call.h"

#include "deferred.h"
#include "pause.h"
#include "pvars.h"
#include "skipped.h"

/* Writes what matching needs to know of a pause, as a call that is not recorded. */
RARE static void catch_up(struct thread *thread) {
  thread->has_operations = false;
  thread->call_start = thread->call_end = clock_ticks();
  write_backlog(thread);
  call_end(&thread);
}

RARE static void end_abandoned(struct thread *thread) { call_end(&thread); }

struct thread *call_begin(const struct caller *caller) {
  struct thread *thread = waitall_self;
  if (UNLIKELY(!thread) && !(thread = waitall_adopt_thread())) return NULL;
  if (UNLIKELY(!waitall_process.active)) return NULL;
  if (UNLIKELY(thread->busy)) {
    if (!thread->has_jumped) return NULL;
    end_abandoned(thread);
  }
  bool paused = is_paused();
  if (UNLIKELY(has_backlog) && !paused && waitall_process.trace_mpi) catch_up(thread);
  thread->busy = true;
  thread->has_operations = thread->is_poll = thread->has_jumped = false;
  thread->call_end = 0;
  if (LIKELY(waitall_process.trace_mpi)) {
    if (UNLIKELY(!thread->calls.sequence)) waitall_next_chunk(thread, &thread->calls);
    if (LIKELY(!paused)) thread->site = memo_site(&thread->memos, thread, caller);
  }
  return thread;
}

void call_enter(struct thread *thread, MPI_Comm comm, int peer, int tag) {
  thread->comm = comm_find(comm);
  thread->comm_id = thread->comm ? thread->comm->id : 0;
  if (UNLIKELY(pvars_are_on)) pvars_before_call(thread, comm);
  struct wire_chunk_header *header = thread->calls.header;
  header->call_site = thread->site;
  header->call_comm = thread->comm_id;
  header->call_peer = peer < 0 ? -1 : peer;
  header->call_tag = tag < 0 ? -1 : tag;
  header->call_start = thread->call_start = clock_ticks();
  PUBLISH(header->call_at, header->used + 1);
}

static void write_polls(struct stream *stream) {
  struct wire_chunk_header *header = stream->header;
  bool in_call = header->call_at == header->used + 1;
  for (const struct wire_poll_run *run = header->polls; run < header->polls + header->polls_count; run++) {
    uint8_t *at = put(put(put(stream->at, WIRE_POLLS), run->site), stream_gap(stream, run->first));
    stream->at = put(put(put(at, run->last - run->first), run->count), run->busy);
  }
  stream_publish(stream);
  if (in_call) PUBLISH(header->call_at, header->used + 1);
  header->polls_count = 0;
}

RARE void call_make_room(struct thread *thread) {
  struct stream *stream = &thread->calls;
  if (stream->header->polls_count) write_polls(stream);
  stream_restore_limit(stream);
  if (stream->at >= stream->limit) waitall_next_chunk(thread, stream);
}

/* Adds a poll that found nothing to its site's run. Runs live in the chunk's header, where they
 * survive a kill, until anything else happens. */
static void fold_poll(struct thread *thread, uint64_t duration) {
  struct stream *stream = &thread->calls;
  struct wire_chunk_header *header = stream->header;
  uint32_t site = thread->site;
  uint64_t end = thread->call_start + duration;
  header->call_at = 0;
  for (struct wire_poll_run *run = header->polls; run < header->polls + header->polls_count; run++) {
    if (run->site != site) continue;
    run->last = end > run->last + duration ? end : run->last + duration;
    run->busy += duration;
    run->count++;
    return;
  }
  if (header->polls_count == 0 || header->polls_count == WIRE_POLL_RUNS) call_make_room(thread);
  header = stream->header;
  header->polls[header->polls_count] = (struct wire_poll_run){site, 1, thread->call_start, end, duration};
  PUBLISH(header->polls_count, header->polls_count + 1);
  PUBLISH(header->polls_at, header->used + 1);
  stream->limit = stream->at; /* sends the next record through call_make_room */
}

void call_end(struct thread **variable) {
  struct thread *thread = *variable;
  if (!thread) return;
  if (UNLIKELY((!thread->call_end) | pvars_are_on)) { /* one branch for two rare cases */
    if (!thread->call_end) call_returned(thread);
    else pvars_after_call(thread);
  }
  uint64_t duration = LIKELY(thread->call_end > thread->call_start) ? thread->call_end - thread->call_start : 0;
  uint32_t site = thread->site;
  if (UNLIKELY(!site && !thread->has_operations)) {
    thread->calls.header->call_at = 0;
  } else if (thread->is_poll && !thread->has_operations) {
    fold_poll(thread, duration);
  } else {
    struct stream *stream = &thread->calls;
    uint8_t *at = call_operation(thread);
    uint64_t gap = stream_gap(stream, thread->call_start);
    stream->at = put(put(put(at, WIRE_CALL + (uint64_t)site), gap), duration);
    stream->time += gap + duration;
    stream_publish(stream);
  }
  thread->site = 0;
  thread->busy = false;
}
