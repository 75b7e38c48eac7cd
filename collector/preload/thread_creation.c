/* Every way in which a program starts a thread, so that each is sampled from its start function on. */
#include <pthread.h>
#include <stdlib.h>

#include "hidden.h"
#include "next.h"
#include "signal_mask.h"

struct start {
  void *function, *argument;
  struct thread_origin origin;
};

static bool is_sampling(void) {
  process_start();
  return waitall_process.active && waitall_process.interval_ns;
}

/* A sanitizer that is linked into the program wraps our pthread_create, so we would run in the new thread before it
 * has readied that. ThreadSanitizer and MemorySanitizer crash there. Threads are then adopted at an MPI call. */
bool is_under_sanitizer(void) {
  extern void __msan_init(void) __attribute__((weak));
  /* gcc's static ThreadSanitizer exports no name of its own, but no other sanitizer wraps barriers. */
  return !is_in_preload(pthread_create) && (__msan_init || base_of(pthread_create) == base_of(pthread_barrier_wait));
}

static struct start *new_start(void *function, void *argument) {
  struct start *start = is_sampling() && !is_under_sanitizer() ? malloc(sizeof *start) : NULL;
  bool is_of_mpi = waitall_self && (waitall_self->busy || waitall_self->is_of_mpi);
  if (start) *start = (struct start){function, argument, {function, clock_ns(CLOCK_MONOTONIC_RAW), is_of_mpi}};
  return start;
}

static struct start begin(struct start *allocated) {
  struct start start = *allocated;
  free(allocated);
  thread_begin(start.origin);
  return start;
}

static void *run_posix(void *value) {
  struct start start = begin(value);
  return ((void *(*)(void *))start.function)(start.argument);
}

EXPORTED int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*function)(void *),
                            void *argument) {
  struct start *start = new_start(function, argument);
  bool blocks_signal = signal_mask_restore();
  int error = NEXT(pthread_create)(id, attributes, start ? run_posix : function, start ? start : argument);
  if (blocks_signal) signal_mask_take_over();
  if (error) free(start);
  return error;
}

static int run_c11(void *value) {
  struct start start = begin(value);
  return ((int (*)(void *))start.function)(start.argument);
}

EXPORTED int thrd_create(pthread_t *id, int (*function)(void *), void *argument) {
  struct start *start = new_start(function, argument);
  bool blocks_signal = signal_mask_restore();
  int error = NEXT(thrd_create)(id, start ? run_c11 : function, start ? start : argument);
  if (blocks_signal) signal_mask_take_over();
  if (error) free(start);
  return error;
}

/* The C library starts the threads of SIGEV_THREAD by itself, at any later time. So the event's value stays the
 * program's, with nothing to free, and each of its functions is replaced by one of a fixed set of ours. */
typedef void notify_function(union sigval);

#define EIGHT(X, high) X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
#define OCTAL_SLOTS(X) EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03)

static void notify(size_t slot, union sigval value);

#define X(slot) \
  static void notify_##slot(union sigval value) { notify(slot, value); }
OCTAL_SLOTS(X)
#undef X
#define X(slot) notify_##slot,
static notify_function *const replacements[] = {OCTAL_SLOTS(X)};
#undef X
static notify_function *_Atomic replaced[COUNT_OF(replacements)];

static void notify(size_t slot, union sigval value) {
  notify_function *function = replaced[slot];
  thread_begin((struct thread_origin){.function = function});
  function(value);
}

static void replace_function(struct sigevent *event) {
  if (event->sigev_notify != SIGEV_THREAD || !event->sigev_notify_function || !is_sampling()) return;
  notify_function *function = event->sigev_notify_function;
  for (size_t slot = 0; slot < COUNT_OF(replacements) && function != replacements[slot]; slot++) {
    notify_function *found = NULL;
    if (!atomic_compare_exchange_strong(&replaced[slot], &found, function) && found != function) continue;
    event->sigev_notify_function = replacements[slot];
    return;
  }
}

static struct sigevent *changed_copy(const struct sigevent *event, struct sigevent *copy) {
  if (!event) return NULL;
  *copy = *event;
  replace_function(copy);
  return copy;
}

#define CHANGED(event) changed_copy(event, &(struct sigevent){0})

EXPORTED int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer) {
  return NEXT(timer_create)(clock, CHANGED(event), timer);
}

EXPORTED int mq_notify(mqd_t queue, const struct sigevent *event) { return NEXT(mq_notify)(queue, CHANGED(event)); }

EXPORTED int getaddrinfo_a(int mode, struct gaicb *list[], int count, struct sigevent *event) {
  return NEXT(getaddrinfo_a)(mode, list, count, CHANGED(event));
}

/* A request's event is read when it completes, and so has to be changed in place. */
EXPORTED int aio_read(struct aiocb *request) {
  replace_function(&request->aio_sigevent);
  return NEXT(aio_read)(request);
}

EXPORTED int aio_write(struct aiocb *request) {
  replace_function(&request->aio_sigevent);
  return NEXT(aio_write)(request);
}

EXPORTED int aio_fsync(int operation, struct aiocb *request) {
  replace_function(&request->aio_sigevent);
  return NEXT(aio_fsync)(operation, request);
}

EXPORTED int lio_listio(int mode, struct aiocb *const list[], int count, struct sigevent *event) {
  for (int i = 0; i < count; i++)
    if (list[i] && list[i]->aio_lio_opcode != LIO_NOP) replace_function(&list[i]->aio_sigevent);
  return NEXT(lio_listio)(mode, list, count, mode == LIO_NOWAIT ? CHANGED(event) : event);
}

/* On 64-bit systems these are the same functions. */
#define ALSO_AS_64(name) __asm__(".globl " #name "64\n.type " #name "64, %function\n.set " #name "64, " #name);
ALSO_AS_64(aio_read)
ALSO_AS_64(aio_write)
ALSO_AS_64(aio_fsync)
ALSO_AS_64(lio_listio)
