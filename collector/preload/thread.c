#include "thread.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "definitions.h"
#include "sampler.h"
#include "system.h"

extern void *__libc_stack_end;

__thread struct thread *waitall_self;

static pthread_key_t at_thread_exit;
static struct thread *threads; /* under the log's lock */

static bool is_main_thread(void) { return syscall(SYS_gettid) == getpid(); }

static struct stack_bounds find_stack(void) {
  if (is_main_thread()) {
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

struct thread *waitall_adopt_thread(void) {
  if (!waitall_process.active) return NULL;
  struct thread *thread = system_allocate(sizeof *thread);
  if (!thread) {
    waitall_out_of_memory();
    return NULL;
  }
  struct log_lock lock;
  log_lock(&lock);
  thread->next = threads;
  thread->link = &threads;
  if (threads) threads->link = &thread->next;
  threads = thread;
  log_unlock(&lock);

  stream_init(&thread->calls, WIRE_LANE_CALLS);
  stream_init(&thread->samples, WIRE_LANE_SAMPLES);
  thread->stack = find_stack();
  pthread_setspecific(at_thread_exit, thread);
  waitall_self = thread;
  sampler_start(thread, is_main_thread());
  return thread;
}

static void retire(void *value) {
  struct thread *thread = value;
  sampler_stop(thread);
  waitall_self = NULL;
  struct log_lock lock;
  log_lock(&lock);
  stream_close(&thread->calls);
  stream_close(&thread->samples);
  *thread->link = thread->next;
  if (thread->next) thread->next->link = thread->link;
  log_unlock(&lock);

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

void thread_disown(void) {
  if (!waitall_self) return;
  waitall_self->has_timer = false;
  stream_discard(&waitall_self->calls);
  stream_discard(&waitall_self->samples);
}

static void define_thread(struct thread *thread) {
  static uint32_t last_number = 1;
  static bool main_is_defined;
  bool first = is_main_thread() && !main_is_defined;
  main_is_defined |= first;
  thread->number = first ? 1 : ++last_number;
  define_begin(WIRE_THREAD);
  define_number(thread->number);
  define_number((uint64_t)syscall(SYS_gettid));
  define_end();
}

void waitall_next_chunk(struct thread *thread, struct stream *stream) {
  struct log_lock lock;
  log_lock(&lock);
  if (!thread->number) define_thread(thread);
  stream->thread = thread->number;
  define_clock();
  stream_advance(stream, 0);
  log_unlock(&lock);
}

void threads_visit(void (*visit)(struct thread *)) {
  struct log_lock lock;
  log_lock(&lock);
  for (struct thread *thread = threads; thread; thread = thread->next) visit(thread);
  log_unlock(&lock);
}

static void save(struct thread *thread) {
  log_save(&thread->calls.chunk);
  log_save(&thread->samples.chunk);
}

void waitall_flush(void) { threads_visit(save); }

struct start {
  void *(*function)(void *);
  void *argument;
};

static void *run_adopted(void *value) {
  struct start start = *(struct start *)value;
  free(value);
  waitall_adopt_thread();
  return start.function(start.argument);
}

EXPORTED int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*function)(void *),
                            void *argument) {
  static __typeof__(pthread_create) *_Atomic next;
  if (!next) next = (__typeof__(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create");
  process_start();
  struct start *start = waitall_process.active && waitall_process.interval_ns ? malloc(sizeof *start) : NULL;
  if (!start) return next(id, attributes, function, argument);
  *start = (struct start){function, argument};
  int error = next(id, attributes, run_adopted, start);
  if (error) free(start);
  return error;
}
