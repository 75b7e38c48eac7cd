/* Opens regions in every way, checks their results, and calls MPI from them a known number of times. */
#define _GNU_SOURCE
#include "../program.h"
#include <assert.h>
#include <omp.h>
#include <pthread.h>
#include <setjmp.h>
#include <sys/wait.h>
#include <unistd.h>

FRAME void call(void) {
  int value = 0, tag = gettid() % 30000;
  MPI_Sendrecv_replace(&value, 1, MPI_INT, 0, tag, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

FRAME void three(void) {
#pragma omp parallel num_threads(3)
  call();
}

/* A worker's own stack is the same under both. */
FRAME void first(void) { three(); }
FRAME void second(void) { three(); }

FRAME void loops(void) {
  int seen[10] = {0};
#pragma omp parallel for num_threads(3) schedule(dynamic, 2)
  for (int i = 9; i > 0; i -= 2) seen[i]++, call();
#pragma omp parallel for num_threads(3) schedule(runtime)
  for (int i = 0; i < 10; i += 2) seen[i]++, call();
  for (int i = 0; i < 10; i++) assert(seen[i] == 1);
}

FRAME void sections(void) {
#pragma omp parallel sections num_threads(2)
  {
    call();
#pragma omp section
    call();
  }
}

FRAME void tasks(void) {
  int sum = 0;
#pragma omp parallel num_threads(3) reduction(task, + : sum)
#pragma omp single
  for (int i = 1; i <= 8; i++) {
#pragma omp task in_reduction(+ : sum)
    sum += i, call();
  }
  assert(sum == 36);
}

FRAME void exclusion(void) {
  int critical = 0, locked = 0, next = 0;
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel for num_threads(3) ordered schedule(static, 1)
  for (int i = 0; i < 30; i++) {
#pragma omp critical
    critical++;
    omp_set_lock(&lock);
    locked++;
    omp_unset_lock(&lock);
#pragma omp ordered
    next += next == i;
  }
  assert(critical == 30 && locked == 30 && next == 30);
}

FRAME void nested(void) {
#pragma omp parallel num_threads(2)
  three();
}

FRAME void deep(int levels) {
#pragma omp parallel num_threads(1)
  levels ? deep(levels - 1) : call();
}

FRAME void *other_leader(void *unused) {
  three();
  return unused;
}

FRAME void forks(void) {
  pid_t child = fork();
  if (!child) {
    int threads = 0;
#pragma omp parallel num_threads(1)
    threads++;
    _exit(threads != 1);
  }
  int status;
  assert(waitpid(child, &status, 0) == child && status == 0);
}

#ifdef ON_LIBGOMP
void GOMP_parallel_start(void (*body)(void *), void *data, unsigned threads);
void GOMP_parallel_end(void);

FRAME void old_body(void *data) {
  assert(data == old_body);
  call();
}

FRAME void old_pair(void) {
  GOMP_parallel_start(old_body, old_body, 3);
  old_body(old_body);
  GOMP_parallel_end();
}
#endif

static jmp_buf outside;
FRAME void jump(void) { longjmp(outside, 1); }

FRAME void jumps_out(void) {
  if (setjmp(outside)) return;
#pragma omp parallel num_threads(1)
  jump();
}

FRAME void after_jump(void) { three(); }

int main(void) {
  start_at(MPI_THREAD_MULTIPLE);
  omp_set_max_active_levels(2);
  for (int i = 0; i < 5; i++) first(), second(), second();
  loops();
  sections();
  tasks();
  exclusion();
  nested();
  deep(40);
  pthread_t thread;
  pthread_create(&thread, NULL, other_leader, NULL);
  pthread_join(thread, NULL);
#ifdef ON_LIBGOMP
  old_pair();
  forks();
  jumps_out();
#endif
  after_jump();
  return MPI_Finalize();
}
