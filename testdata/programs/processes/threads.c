/* Starts threads in every way, and then many short ones. */
#include "work.h"

#include <aio.h>
#include <fcntl.h>
#include <semaphore.h>
#include <threads.h>

static sem_t done;
static double short_seconds;

FRAME static int from_c11(void *unused) { return (void)unused, WORK_AS_THREAD(), -3; }
FRAME static void from_timer(union sigval value) { WORK_AS_THREAD(), sem_post(value.sival_ptr); }
FRAME static void from_aio(union sigval value) { WORK_AS_THREAD(), sem_post(value.sival_ptr); }

FRAME static void *brief(void *unused) {
  double began = cpu_seconds();
  while (cpu_seconds() < began + 0.0004) {}
  short_seconds += cpu_seconds() - began;
  return unused;
}

/* No sample can come, and it is still there when the process ends. */
FRAME static void *left_alive(void *unused) {
  uint64_t all = UINT64_MAX;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
  while (cpu_seconds() < 0.08) {}
  tell(__func__, cpu_seconds());
  sem_post(&done);
  pause();
  return unused;
}

static struct sigevent calling(void (*function)(union sigval)) {
  return (struct sigevent){.sigev_notify = SIGEV_THREAD, .sigev_notify_function = function, .sigev_value.sival_ptr = &done};
}

int main(int argc, char **argv) {
  pthread_t id;
  if (argc > 1) {
    for (int i = atoi(argv[1]); i > 0; i--) CHECK(pthread_create(&id, NULL, brief, NULL) == 0 && pthread_join(id, NULL) == 0);
    struct timespec all;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &all);
    tell("brief", short_seconds);
    tell("process", all.tv_sec + all.tv_nsec / 1e9);
    return 0;
  }
  sem_init(&done, 0, 0);
  int result;
  thrd_t thread;
  CHECK(thrd_create(&thread, from_c11, NULL) == thrd_success && thrd_join(thread, &result) == thrd_success && result == -3);

  timer_t timer;
  struct sigevent event = calling(from_timer);
  CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 && event.sigev_notify_function == from_timer);
  CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0 && sem_wait(&done) == 0);

  char byte;
  struct aiocb request = {.aio_fildes = open(argv[0], O_RDONLY), .aio_buf = &byte, .aio_nbytes = 1, .aio_sigevent = calling(from_aio)};
  CHECK(aio_read(&request) == 0 && sem_wait(&done) == 0 && aio_return(&request) == 1);

  CHECK(pthread_create(&id, NULL, left_alive, NULL) == 0 && sem_wait(&done) == 0);
  return 0;
}
