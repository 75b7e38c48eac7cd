/* Yields a core that it shares: within an MPI call, as a library does that waits, and then between steps of its own work.
 * Whether such a thread meets the kernel's ticks is chance, so it holds its samples back. Prints the CPU time of the call. */
#define _GNU_SOURCE
#include "spin.h"
#include <pthread.h>
#include <sched.h>

static void *rival(void *unused) {
  for (;;) __asm__ volatile("");
  return unused;
}

static void hold_samples(int how) { syscall(SYS_rt_sigprocmask, how, &(uint64_t){1u << (SIGURG - 1)}, NULL, sizeof(uint64_t)); }

static void step_and_yield(void) {
  FOR_CPU_SECONDS(0.04) {
    FOR_CPU_SECONDS(80e-6) {}
    sched_yield();
  }
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state) {
  (void)comm, (void)key, (void)value, (void)state;
  step_and_yield();
  return MPI_SUCCESS;
}

FRAME void in_call(MPI_Comm *comm) { MPI_Comm_free(comm); }

FRAME void in_own_code(void) { step_and_yield(); }

int main(void) {
  int key;
  MPI_Comm comm;
  pthread_t other;
  cpu_set_t one;
  start();
  MPI_Comm_dup(WORLD, &comm);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
  MPI_Comm_set_attr(comm, key, NULL);
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(sched_setaffinity(0, sizeof one, &one) == 0 && pthread_create(&other, NULL, rival, NULL) == 0);
  hold_samples(SIG_BLOCK);
  double began = cpu_seconds();
  in_call(&comm);
  printf("in_call,%f\n", cpu_seconds() - began);
  in_own_code();
  hold_samples(SIG_UNBLOCK);
  return MPI_Finalize();
}
