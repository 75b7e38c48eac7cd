#include "thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "definitions.h"
#include "openmp.h"
#include "sampler.h"
#include "signal_mask.h"
#include "system.h"
#include "watcher.h"

extern void *__libc_stack_end;

__thread struct thread *waitall_self;

static pthread_key_t at_thread_exit;
struct lock threads_lock;
static struct thread *threads, *next_in_turn;
/* Under the log's lock. */
static uint32_t last_number = 1;
static bool main_is_defined;

bool thread_is_main(const struct thread *thread) { return thread->tid == getpid(); }

static struct stack_bounds find_stack(const struct thread *thread) {
  if (thread_is_main(thread)) {
    /* The C library would read all of /proc/self/maps for this. */
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    uintptr_t high = (uintptr_t)__libc_stack_end, most = (uintptr_t)1 << 32;
    return (struct stack_bounds){high - (limit.rlim_cur < most ? limit.rlim_cur : most), high};
  }
  pthread_attr_t attributes;
  void *low = NULL;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
  }
  return (struct stack_bounds){(uintptr_t)low, (uintptr_t)low + size};
}

static void start_recording(struct thread *thread, uint64_t created_ns) {
  stream_init(&thread->calls, WIRE_LANE_CALLS);
  stream_init(&thread->samples, WIRE_LANE_SAMPLES);
  sampler_start(thread);
  off_cpu_start(thread, created_ns);

  struct log_lock lock;
  lock_take(&threads_lock);
  log_lock(&lock);
  thread->next = threads;
  thread->link = &threads;
  if (threads) threads->link = &thread->next;
  threads = thread;
  placement_add_thread(thread);
  log_unlock(&lock);
  lock_release(&threads_lock);
}

/* Keeps the frames that samples will show above the start function. */
static void note_start(struct thread *thread, const void *function) {
  thread->start.frames[thread->start.depth++] = (uintptr_t)function;
  if (thread_is_main(thread)) return;
  struct walk *walk = &thread->call_walk;
  getcontext(&walk->context);
  unwind_interrupted(walk, thread->stack, &walk->context);
  /* The inner frames are ours, and do not show. */
  size_t room = COUNT_OF(thread->start.frames) - 1;
  for (size_t i = walk->depth > room ? walk->depth - room : 0; i < walk->depth; i++)
    thread->start.frames[thread->start.depth++] = walk->frames[i];
}

static struct thread *adopt(struct thread_origin origin) {
  if (!waitall_process.active) return NULL;
  struct thread *thread = system_allocate(sizeof *thread);
  if (!thread) {
    waitall_out_of_memory();
    return NULL;
  }
  struct own_work work = own_work_begin();
  thread->tid = (pid_t)syscall(SYS_gettid);
  thread->stack = find_stack(thread);
  thread->handle = pthread_self();
  thread->is_of_mpi = origin.is_of_mpi;
  thread->at_own_work = &at_own_work;
  if (origin.function) note_start(thread, origin.function);
  pthread_setspecific(at_thread_exit, thread);
  waitall_self = thread;
  start_recording(thread, origin.created_ns);
  own_work_end(work);
  signal_mask_take_over();
  return thread;
}

struct thread *waitall_adopt_thread(void) {
  return adopt((struct thread_origin){.function = syscall(SYS_gettid) == getpid() ? (const void *)getauxval(AT_ENTRY) : NULL});
}

void thread_begin(struct thread_origin origin) {
  if (!waitall_self && adopt(origin)) watcher_start();
}

static void retire(void *value) {
  struct thread *thread = value;
  signal_mask_restore();
  struct own_work work = own_work_begin();
  lock_take(&threads_lock);
  sampler_stop(thread);
  waitall_self = NULL;
  struct log_lock lock;
  log_lock(&lock);
  openmp_retire(thread);
  *thread->link = thread->next;
  if (thread->next) thread->next->link = thread->link;
  if (next_in_turn == thread) next_in_turn = thread->next;
  placement_remove_thread(thread);
  bool was_last = !threads;
  log_unlock(&lock);
  lock_release(&threads_lock);
  stream_close(&thread->calls);
  stream_close(&thread->samples);
  own_work_end(work);
  if (was_last) watcher_leave();

  for (void *spare; (spare = thread->spare_requests); free(spare)) thread->spare_requests = *(void **)spare;
  free(thread->handles.data);
  free(thread->statuses.data);
  memos_release(&thread->memos);
  system_unmap(thread, sizeof *thread);
}

void threads_start(void) {
  if (pthread_key_create(&at_thread_exit, retire) == 0) waitall_adopt_thread();
  else waitall_process.active = false;
}

void threads_restart(void) {
  struct thread *thread = waitall_self;
  threads = next_in_turn = NULL;
  threads_lock = (struct lock){0};
  last_number = 1;
  main_is_defined = false;
  if (!thread) return;
  thread->tid = getpid();
  thread->lock = (struct lock){0};
  thread->number = thread->site = 0;
  thread->busy = thread->is_of_mpi = thread->is_looked_at = false;
  start_recording(thread, 0);
}

void threads_rewind(void) { next_in_turn = threads; }

struct thread *threads_next(void) {
  struct thread *thread = next_in_turn;
  if (thread) next_in_turn = thread->next;
  return thread;
}

struct thread *threads_first(void) { return threads; }

uint32_t thread_define(pid_t tid) {
  bool first = tid == getpid() && !main_is_defined;
  main_is_defined |= first;
  uint32_t number = first ? 1 : ++last_number;
  define_begin(WIRE_THREAD);
  define_number(number);
  define_number((uint64_t)tid);
  define_end();
  return number;
}

void thread_announce(struct thread *thread) {
  if (!thread->number) thread->calls.thread = thread->samples.thread = thread->number = thread_define(thread->tid);
  define_clock();
}

static void drop_calls(struct stream *stream) {
  if (!stream->sequence) waitall_note("MPI calls are not recorded: ", "the process was forked after MPI_Init");
  stream->sequence = 1;
  stream_discard(stream);
}

void waitall_next_chunk(struct thread *thread, struct stream *stream) {
  if (waitall_process.has_parents_mpi) return drop_calls(stream);
  struct own_work work = own_work_begin();
  struct log_lock lock;
  log_lock(&lock);
  thread_announce(thread);
  log_unlock(&lock);
  lock_take(&thread->lock);
  stream_advance(stream, 0);
  lock_release(&thread->lock);
  own_work_end(work);
}

void threads_visit(void (*visit)(struct thread *)) {
  struct log_lock lock;
  log_lock(&lock);
  for (struct thread *thread = threads; thread; thread = thread->next) visit(thread);
  log_unlock(&lock);
}

void thread_save(struct thread *thread) {
  log_save(&thread->calls.chunk);
  log_save(&thread->samples.chunk);
}

static void lock_and_save(struct thread *thread) {
  lock_take(&thread->lock);
  thread_save(thread);
  lock_release(&thread->lock);
}

void waitall_flush(void) {
  struct own_work work = own_work_begin();
  if (log_is_buffered()) threads_visit(lock_and_save);
  log_sync();
  own_work_end(work);
}
