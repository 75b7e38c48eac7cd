/* Blocks in many ways, or with the argument "shared" or "crowded" runs two threads on one core. Each part prints
 * how long it slept, or in those cases how long it had no core, by its own clocks. A call that is cut short ends the program. */
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define PART __attribute__((noipa))
#define REQUIRE(condition) ((condition) ? (void)0 : abort())
#define WHILE_US 200000

static int pipe_ends[2];
static char data[1 << 18];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static double seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double without_core(void) { return seconds(CLOCK_MONOTONIC) - seconds(CLOCK_THREAD_CPUTIME_ID); }

static double asleep(void) {
  for (double before = -1;;) {
    double gap = without_core(), delay;
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    REQUIRE(file && fscanf(file, "%*f %lf", &delay) == 1);
    fclose(file);
    if (delay == before) return gap - delay * 1e-9;
    before = delay;
  }
}

PART static void compute(double time) {
  for (double end = seconds(CLOCK_THREAD_CPUTIME_ID) + time; seconds(CLOCK_THREAD_CPUTIME_ID) < end;)
    for (volatile int i = 0; i < 10000; i++) {}
}

static void *late_writer(void *unused) {
  usleep(WHILE_US);
  REQUIRE(write(pipe_ends[1], data, 1) == 1);
  return unused;
}

static void *late_reader(void *unused) {
  static char copy[sizeof data];
  usleep(WHILE_US);
  for (ssize_t left = sizeof data; left > 0;) left -= read(pipe_ends[0], copy, (size_t)left);
  return unused;
}

static void *holder(void *unused) {
  pthread_mutex_lock(&mutex);
  REQUIRE(write(pipe_ends[1], data, 1) == 1);
  usleep(WHILE_US);
  pthread_mutex_unlock(&mutex);
  return unused;
}

static void *slow_helper(void *unused) {
  usleep(WHILE_US);
  return unused;
}

static pthread_t helper;

PART static void in_usleep(void) { REQUIRE(usleep(WHILE_US) == 0); }
PART static void in_poll(void) { REQUIRE(poll(NULL, 0, WHILE_US / 1000) == 0); }
PART static void in_read(void) { REQUIRE(read(pipe_ends[0], data, 1) == 1); }
PART static void in_write(void) { REQUIRE(write(pipe_ends[1], data, sizeof data) == sizeof data); }
PART static void in_mutex(void) { REQUIRE(pthread_mutex_lock(&mutex) == 0); }
PART static void in_join(void) { REQUIRE(pthread_join(helper, NULL) == 0); }

PART static void in_fprintf(void) {
  FILE *file = fdopen(dup(pipe_ends[1]), "w");
  REQUIRE(fprintf(file, "%*d", (int)sizeof data, 0) == sizeof data && fclose(file) == 0);
}

PART static void in_short_sleeps(void) {
  for (int i = 0; i < 3000; i++) REQUIRE(usleep(100) == 0);
}

static void measure(const char *name, void (*part)(void), void *(*help)(void *)) {
  if (help) pthread_create(&helper, NULL, help, NULL);
  if (help == holder) REQUIRE(read(pipe_ends[0], data, 1) == 1);
  double start = asleep();
  part();
  printf("%s,%f\n", name, asleep() - start);
  compute(0.03);
  if (help && part != in_join) pthread_join(helper, NULL);
}

#define MEASURE(part, help) measure(#part, part, help)

PART static void *sharer(void *unused) {
  struct rusage before, after;
  getrusage(RUSAGE_THREAD, &before);
  double start = without_core();
  compute(0.3);
  double waited = without_core() - start;
  getrusage(RUSAGE_THREAD, &after);
  REQUIRE(after.ru_nivcsw > before.ru_nivcsw);
  printf("sharer,%f\n", waited);
  return unused;
}

static void keep_to_one_core(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
}

static void *rival(void *unused) {
  for (;;) compute(1);
  return unused;
}

PART static void in_yields(void) {
  for (double end = seconds(CLOCK_MONOTONIC) + 0.3; seconds(CLOCK_MONOTONIC) < end;) sched_yield();
}

PART static void in_naps(void) {
  for (int i = 0; i < 100; i++) usleep(500);
}

PART static void after_yields(void) { compute(0.04); }
PART static void after_naps(void) { compute(0.04); }

#define TIME_WITHOUT_CORE(part) (start = without_core(), part(), printf(#part ",%f\n", without_core() - start))

static void crowd_a_core(void) {
  double start;
  keep_to_one_core();
  pthread_create(&helper, NULL, rival, NULL);
  /* Such a thread waits for its turn when it wakes. */
  REQUIRE(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}) == 0);
  TIME_WITHOUT_CORE(in_yields);
  TIME_WITHOUT_CORE(after_yields);
  TIME_WITHOUT_CORE(in_naps);
  TIME_WITHOUT_CORE(after_naps);
}

static void share_a_core(void) {
  keep_to_one_core();
  pthread_create(&helper, NULL, sharer, NULL);
  sharer(NULL);
  pthread_join(helper, NULL);
}

int main(int argc, char **argv) {
  if (argc > 1) return strcmp(argv[1], "shared") == 0 ? share_a_core() : crowd_a_core(), 0;
  double start = seconds(CLOCK_MONOTONIC);
  REQUIRE(pipe(pipe_ends) == 0);
  MEASURE(in_usleep, NULL);
  MEASURE(in_poll, NULL);
  MEASURE(in_read, late_writer);
  MEASURE(in_write, late_reader);
  MEASURE(in_fprintf, late_reader);
  MEASURE(in_mutex, holder);
  MEASURE(in_short_sleeps, NULL);
  MEASURE(in_join, slow_helper);
  printf("life,%f\n", seconds(CLOCK_MONOTONIC) - start);
}
