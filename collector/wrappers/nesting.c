#include "nesting.h"

#include "memory.h"

/* From about 4 to 12 microseconds. */
#define BETWEEN_POLLS_TICKS 4096

/* Lasts from a call's first suspension to its end. */
struct nesting {
  struct nesting *outer;
  bool is_suspended, is_poll, has_shared_handles;
  uint32_t site, comm_id;
  int32_t peer, tag;
  MPI_Comm comm;
  uintptr_t sp;
  uint64_t start, stretch_start;
  struct scratch handles, statuses; /* those of whichever call is not running, this or the inner one */
};

static void swap_scratch(struct thread *thread, struct nesting *call) {
  struct scratch handles = thread->handles, statuses = thread->statuses;
  thread->handles = call->handles;
  thread->statuses = call->statuses;
  call->handles = handles;
  call->statuses = statuses;
}

static struct nesting *keep_call(struct thread *thread) {
  struct nesting *call = allocate(sizeof *call);
  if (!call) return NULL;
  const struct wire_chunk_header *header = thread->calls.header;
  *call = (struct nesting){.outer = thread->nesting, .is_poll = thread->is_poll, .has_shared_handles = !handles_are_shared,
                           .site = thread->site, .comm_id = thread->comm_id, .peer = header->call_peer, .tag = header->call_tag,
                           .comm = thread->comm ? (MPI_Comm)thread->comm->entry.handle : MPI_COMM_NULL,
                           .sp = thread->call_sp, .start = thread->call_start, .stretch_start = thread->call_start};
  /* Like another thread, a callback may be given a handle that the outer call has freed but not yet noted. */
  if (call->has_shared_handles) handles_are_shared = true;
  return thread->nesting = call;
}

bool nesting_suspend(struct thread *thread) {
  struct nesting *call = thread->nesting;
  bool is_first = !call || call->is_suspended;
  if (is_first && !(call = keep_call(thread))) return false;
  uint64_t now = clock_ticks();
  /* The moments between the polls of a loop are the callback's own. A record for each would end the run. */
  bool is_polling = !is_first && thread->calls.header->polls_count && now - call->stretch_start < BETWEEN_POLLS_TICKS;
  if (thread->site && !is_polling) call_write_part(thread, call->stretch_start, now);
  swap_scratch(thread, call);
  call->is_suspended = true;
  thread->call_end = now; /* the library is not running */
  set_site(thread, 0);
  return true;
}

void nesting_finish(struct thread *thread) {
  struct nesting *call = thread->nesting;
  if (call->is_suspended) return;
  thread->call_start = call->stretch_start;
  thread->nesting = call->outer;
  if (call->has_shared_handles) handles_are_shared = false;
  free(call->handles.data);
  free(call->statuses.data);
  free(call);
}

void nesting_resume(struct thread *thread) {
  struct nesting *call = thread->nesting;
  call->is_suspended = false;
  swap_scratch(thread, call);
  thread->busy = true;
  thread->has_operations = false;
  thread->is_poll = call->is_poll;
  thread->call_sp = call->sp;
  thread->comm = comm_find(call->comm); /* the callback may have freed it */
  thread->comm_id = call->comm_id;
  set_site(thread, call->site);
  call_show(thread, call->peer, call->tag);
  call->stretch_start = thread->call_start;
  thread->call_start = call->start; /* which tells what the call's handles meant */
  thread->call_end = 0;
}
