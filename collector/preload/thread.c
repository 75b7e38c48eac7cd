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

extern void *__libc_stack_end;

__thread struct thread *waitall_self;

static pthread_key_t at_thread_exit;
/* Under the log's lock. */
static struct thread *threads;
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

static void start_recording(struct thread *thread) {
  stream_init(&thread->calls, WIRE_LANE_CALLS);
  stream_init(&thread->samples, WIRE_LANE_SAMPLES);
  sampler_start(thread);

  struct log_lock lock;
  log_lock(&lock);
  thread->next = threads;
  thread->link = &threads;
  if (threads) threads->link = &thread->next;
  threads = thread;
  log_unlock(&lock);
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

static struct thread *adopt(const void *start_function) {
  if (!waitall_process.active) return NULL;
  struct thread *thread = system_allocate(sizeof *thread);
  if (!thread) {
    waitall_out_of_memory();
    return NULL;
  }
  struct own_work work = own_work_begin();
  thread->tid = (pid_t)syscall(SYS_gettid);
  thread->stack = find_stack(thread);
  if (start_function) note_start(thread, start_function);
  pthread_setspecific(at_thread_exit, thread);
  waitall_self = thread;
  start_recording(thread);
  own_work_end(work);
  signal_mask_take_over();
  return thread;
}

struct thread *waitall_adopt_thread(void) {
  return adopt(syscall(SYS_gettid) == getpid() ? (const void *)getauxval(AT_ENTRY) : NULL);
}

void thread_begin(const void *function) {
  if (!waitall_self) adopt(function);
}

static void retire(void *value) {
  struct thread *thread = value;
  signal_mask_restore();
  struct own_work work = own_work_begin();
  sampler_stop(thread);
  waitall_self = NULL;
  struct log_lock lock;
  log_lock(&lock);
  openmp_retire(thread);
  *thread->link = thread->next;
  if (thread->next) thread->next->link = thread->link;
  log_unlock(&lock);
  stream_close(&thread->calls);
  stream_close(&thread->samples);
  own_work_end(work);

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
  threads = NULL;
  last_number = 1;
  main_is_defined = false;
  if (!thread) return;
  thread->tid = getpid();
  thread->lock = (struct lock){0};
  thread->number = thread->site = 0;
  thread->busy = false;
  start_recording(thread);
}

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
