#include "call.h"

#include "deferred.h"
#include "pause.h"
#include "pvars.h"
#include "sampler.h"
#include "skipped.h"

/* Writes what matching needs to know of a pause, as a call that is not recorded. */
RARE static void catch_up(struct thread *thread) {
  thread->call_start = thread->call_end = clock_ticks();
  write_backlog(thread);
  call_end(&thread);
}

/* Sets the site so that the thread's own signal handler sees it at once. */
INLINE void set_site(struct thread *thread, uint32_t site) {
  atomic_signal_fence(memory_order_seq_cst);
  thread->site = site;
  atomic_signal_fence(memory_order_seq_cst);
}

INLINE void open_call(struct thread *thread) {
  thread->busy = true;
  thread->has_jumped = thread->has_operations = thread->is_poll = false;
  thread->call_end = 0;
  atomic_signal_fence(memory_order_seq_cst);
}

OUT_OF_LINE void call_locate(struct thread *thread, struct caller caller) {
  memos_refresh(&thread->memos);
  set_site(thread, memo_site(&thread->memos, thread, caller));
}

/* Attends to all that an ordinary call need not, and finds out whether the next one will be ordinary. */
OUT_OF_LINE static struct thread *begin_carefully(const char *function, uintptr_t return_address, uintptr_t sp,
                                                  uintptr_t frame_pointer) {
  struct thread *thread = waitall_self;
  if (!thread && !(thread = waitall_adopt_thread())) return NULL;
  uint64_t changes = waitall_process.changes; /* first, so that no change is missed */
  if (!waitall_process.active) return NULL;
  if (thread->busy) {
    if (!thread->has_jumped) return NULL;
    call_end(&thread);
  }
  open_call(thread);
  bool is_recorded = !is_paused() && waitall_process.trace_mpi;
  if (is_recorded && has_backlog) {
    catch_up(thread);
    open_call(thread);
  }
  if (waitall_process.trace_mpi && !thread->calls.sequence) waitall_next_chunk(thread, &thread->calls);
  if (is_recorded) call_locate(thread, (struct caller){function, return_address, sp, frame_pointer});
  thread->ordinary_at = is_recorded && !waitall_process.has_window ? changes : 0;
  return thread;
}

struct thread *call_begin(struct caller caller) {
  struct thread *thread = waitall_self;
  if (UNLIKELY(!thread || thread->busy ||
               thread->ordinary_at != atomic_load_explicit(&waitall_process.changes, memory_order_relaxed)))
    return begin_carefully(caller.function, caller.return_address, caller.sp, caller.frame_pointer);
  open_call(thread);
  set_site(thread, memo_site(&thread->memos, thread, caller));
  return thread;
}

void call_enter(struct thread *thread, MPI_Comm comm, int peer, int tag) {
  thread->comm = comm_find(comm);
  thread->comm_id = thread->comm ? thread->comm->id : 0;
  if (UNLIKELY(pvars_are_on)) pvars_before_call(thread, comm);
  struct wire_chunk_header *header = thread->calls.header;
  header->call_site = thread->site;
  header->call_comm = thread->comm_id;
  header->call_peer = (int32_t)(plus_one(peer) - 1);
  header->call_tag = (int32_t)(plus_one(tag) - 1);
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

INLINE void write_call(struct thread *thread, uint8_t *at, uint64_t duration) {
  struct stream *stream = &thread->calls;
  uint64_t gap = stream_gap(stream, thread->call_start);
  stream->time += gap + duration;
  stream->at = put2(put(at, WIRE_CALL + (uint64_t)thread->site), gap, duration);
  stream_publish(stream);
}

OUT_OF_LINE static void end_carefully(struct thread *thread) {
  if (!thread->call_end) call_returned(thread); /* an exception or a jump has left the library */
  else if (pvars_are_on) pvars_after_call(thread);
  if (thread->call_end < thread->call_start) thread->call_end = thread->call_start;
  if (thread->held_cpu_ns) waitall_place_held_samples(thread);
}

void call_end(struct thread **variable) {
  struct thread *thread = *variable;
  if (!thread) return;
  if (UNLIKELY(thread->call_end < thread->call_start || thread->held_cpu_ns || pvars_are_on)) end_carefully(thread);
  uint64_t duration = thread->call_end - thread->call_start;
  if (LIKELY(thread->has_operations)) write_call(thread, thread->calls.at, duration); /* within the stream's slack */
  else if (UNLIKELY(!thread->site)) thread->calls.header->call_at = 0;
  else if (thread->is_poll) fold_poll(thread, duration);
  else write_call(thread, call_room(thread), duration);
  thread->busy = false;
  set_site(thread, 0);
}
