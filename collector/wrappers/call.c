#include "call.h"

#include "deferred.h"
#include "nesting.h"
#include "origin.h"
#include "pause.h"
#include "pvars.h"
#include "sampler.h"
#include "skipped.h"

INLINE void close_call(struct thread *thread);

/* Writes what matching needs to know of a pause, as a call that is not recorded. */
RARE static void catch_up(struct thread *thread) {
  thread->call_start = thread->call_end = clock_ticks();
  write_backlog(thread);
  close_call(thread);
}

INLINE void open_call(struct thread *thread, uintptr_t sp) {
  thread->call_sp = sp;
  thread->busy = true;
  thread->ends_carefully = thread->has_operations = thread->is_poll = false;
  atomic_signal_fence(memory_order_seq_cst);
}

INLINE void choose_ending(struct thread *thread) { thread->ends_carefully = pvars_are_on || thread->nesting; }

void call_settings_changed(void) {
  process_changed();
  if (waitall_self) choose_ending(waitall_self);
}

void call_leave(struct thread *thread, uintptr_t sp) {
  while (thread->busy && is_above(thread->stack, sp, thread->call_sp)) {
    /* A signal handler may jump before the call has a start. */
    if (thread->call_start < thread->calls.time && !thread->nesting) thread->call_start = thread->calls.time;
    thread->call_end = 0;
    call_end(&thread);
  }
}

static __thread uint64_t file_call_start;

void call_enters_file(const struct thread *thread) { file_call_start = thread->call_start; }

/* Prepares for a call that begins within another, and tells whether it is the program's. */
static bool begin_within(struct thread *thread, struct caller caller) {
  static atomic_flag noted = ATOMIC_FLAG_INIT;
  enum origin origin = FROM_LIBRARY;
  while (thread->busy && (origin = waitall_origin_of(thread, caller)) == FROM_AFTER_JUMP) {
    if (!atomic_flag_test_and_set(&noted))
      waitall_note("MPI time is too high: ", "a call was left by a jump that was not seen, and counts until the next call");
    call_leave(thread, thread->call_sp);
  }
  if (!thread->busy) return true;
  /* Of the libraries' own functions, only those of their file drivers end in a jump to MPI and are called so. */
  bool is_callback = origin == FROM_CALLBACK || (origin == FROM_POINTER && thread->call_start != file_call_start);
  return is_callback && nesting_suspend(thread);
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
  struct caller caller = {function, return_address, sp, frame_pointer};
  if (thread->busy && !begin_within(thread, caller)) return NULL;
  open_call(thread, sp);
  bool is_recorded = !is_paused() && waitall_process.trace_mpi;
  if (is_recorded && has_backlog) {
    catch_up(thread);
    open_call(thread, sp);
  }
  if (waitall_process.trace_mpi && !thread->calls.sequence) waitall_next_chunk(thread, &thread->calls);
  if (is_recorded) call_locate(thread, caller);
  choose_ending(thread);
  thread->ordinary_at = is_recorded && !waitall_process.has_window && !pvars_are_on ? changes : 0;
  return thread;
}

struct thread *call_begin(struct caller caller) {
  struct thread *thread = waitall_self;
  if (UNLIKELY(!thread || thread->busy ||
               thread->ordinary_at != atomic_load_explicit(&waitall_process.changes, memory_order_relaxed)))
    return begin_carefully(caller.function, caller.return_address, caller.sp, caller.frame_pointer);
  open_call(thread, caller.sp);
  set_site(thread, memo_site(&thread->memos, thread, caller));
  return thread;
}

/* Spares threads the table's lock. */
INLINE struct comm *find_comm_again(struct thread *thread, MPI_Comm handle) {
  if (LIKELY(handle == MPI_COMM_WORLD) || handle == MPI_COMM_NULL) return comm_find(handle);
  uint64_t changes = comm_changes; /* first, so that no change is missed */
  if (UNLIKELY(thread->last_comm.handle != (uintptr_t)handle || thread->last_comm.changes != changes))
    thread->last_comm = (__typeof__(thread->last_comm)){(uintptr_t)handle, changes, comm_find(handle)};
  return thread->last_comm.comm;
}

void call_enter(struct thread *thread, MPI_Comm comm, int peer, int tag) {
  thread->comm = find_comm_again(thread, comm);
  thread->comm_id = thread->comm ? thread->comm->id : 0;
  if (UNLIKELY(pvars_are_on)) pvars_before_call(thread, comm);
  call_show(thread, (int32_t)(plus_one(peer) - 1), (int32_t)(plus_one(tag) - 1));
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

void call_write_part(struct thread *thread, uint64_t start, uint64_t end) {
  struct stream *stream = &thread->calls;
  uint8_t *at = call_room(thread);
  uint64_t gap = stream_gap(stream, start), duration = end > start ? end - start : 0;
  stream->time += gap + duration;
  stream->at = put2(put2(at, WIRE_PART, thread->site), gap, duration);
  stream_publish(stream);
}

INLINE void close_call(struct thread *thread) {
  uint64_t duration = thread->call_end - thread->call_start;
  if (LIKELY(thread->has_operations)) write_call(thread, thread->calls.at, duration); /* within the stream's slack */
  else if (UNLIKELY(!thread->site)) thread->calls.header->call_at = 0;
  else if (thread->is_poll) fold_poll(thread, duration);
  else write_call(thread, call_room(thread), duration);
  thread->busy = false;
  set_site(thread, 0);
}

OUT_OF_LINE static void end_carefully(struct thread *thread) {
  /* An end before the start is the previous call's: an exception or a jump has left the library. */
  if (thread->call_end < thread->call_start) call_returned(thread);
  else if (pvars_are_on) pvars_after_call(thread);
  if (thread->held_cpu_ns) waitall_place_held_samples(thread);
  if (thread->nesting) nesting_finish(thread);
  if (thread->call_end < thread->call_start) thread->call_end = thread->call_start;
  close_call(thread);
  if (thread->nesting) nesting_resume(thread);
  choose_ending(thread);
}

void call_end(struct thread **variable) {
  struct thread *thread = *variable;
  if (!thread) return;
  if (UNLIKELY(thread->call_end < thread->call_start || (thread->held_cpu_ns | thread->ends_carefully))) end_carefully(thread);
  else close_call(thread);
}
