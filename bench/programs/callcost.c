/* Times MPI calls that never wait: a rank swaps four messages with itself, in nine calls.
 *
 *     callcost [-n iterations] [-d frames] [-s stacks] [-t threads]
 *
 * The calls are made `frames` below main, from `stacks` different stacks in turn, and each thread
 * does all the iterations. Prints the elapsed time for each call of one thread, and the
 * process's CPU time for each call of any thread. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define FRAME static __attribute__((noipa))

enum { MESSAGES = 4, CALLS = 2 * MESSAGES + 1, MAX_THREADS = 64 };

static long iterations = 200000, frames = 10, stacks = 1, threads = 1;

FRAME void swap(MPI_Comm self) {
  double inbox[MESSAGES], outbox[MESSAGES] = {0};
  MPI_Request requests[2 * MESSAGES], *next = requests;
  for (int tag = 0; tag < MESSAGES; tag++) MPI_Irecv(inbox + tag, 1, MPI_DOUBLE, 0, tag, self, next++);
  for (int tag = 0; tag < MESSAGES; tag++) MPI_Isend(outbox + tag, 1, MPI_DOUBLE, 0, tag, self, next++);
  MPI_Waitall(2 * MESSAGES, requests, MPI_STATUSES_IGNORE);
}

/* Each level calls the next from one of two places, chosen by a bit of the path. */
FRAME void descend(MPI_Comm self, long levels, long path) {
  if (levels == 1) {
    swap(self);
  } else if (path & 1) {
    descend(self, levels - 1, path >> 1);
    __asm__ volatile("nop"); /* keeps the two calls apart */
  } else {
    descend(self, levels - 1, path >> 1);
  }
  __asm__ volatile("");
}

FRAME void *iterate(void *self) {
  for (long i = 0, path = 0; i < iterations; i++) {
    descend(*(MPI_Comm *)self, frames - 2, path);
    if (++path == stacks) path = 0;
  }
  return NULL;
}

static int read_options(int argc, char **argv) {
  for (int option; (option = getopt(argc, argv, "n:d:s:t:")) != -1;) {
    if (option == '?') return 0;
    *(option == 'n' ? &iterations : option == 'd' ? &frames : option == 's' ? &stacks : &threads) = atol(optarg);
  }
  return iterations > 0 && frames >= 3 && threads > 0 && threads <= MAX_THREADS && stacks > 0 &&
         (frames > 60 || stacks <= 1L << (frames - 3));
}

/* The peak that getrusage gives would include the launcher's, from before the exec. */
static void print_peak_memory(void) {
  FILE *status = fopen("/proc/self/status", "r");
  char line[256];
  for (long kib; status && fgets(line, sizeof line, status);)
    if (sscanf(line, "VmHWM: %ld", &kib) == 1) printf("peak_kib %ld\n", kib);
  if (status) fclose(status);
}

int main(int argc, char **argv) {
  if (!read_options(argc, argv)) {
    fprintf(stderr, "usage: callcost [-n iterations] [-d frames, from 3] [-s stacks, to 2^(frames-3)] [-t threads, to 64]\n");
    return 2;
  }
  int provided;
  MPI_Comm selves[MAX_THREADS];
  pthread_t others[MAX_THREADS];
  if (threads == 1) MPI_Init(&argc, &argv);
  else MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  selves[0] = MPI_COMM_WORLD;
  for (int i = 1; i < threads; i++) MPI_Comm_dup(MPI_COMM_WORLD, &selves[i]);

  double began = MPI_Wtime();
  clock_t cpu_began = clock();
  for (int i = 1; i < threads; i++)
    if (pthread_create(&others[i], NULL, iterate, &selves[i]) != 0) MPI_Abort(MPI_COMM_WORLD, 1);
  iterate(&selves[0]);
  for (int i = 1; i < threads; i++) pthread_join(others[i], NULL);
  double elapsed = MPI_Wtime() - began, cpu = (double)(clock() - cpu_began) / CLOCKS_PER_SEC;
  printf("ns_per_call %.1f\n", elapsed * 1e9 / CALLS / iterations);
  printf("cpu_ns_per_call %.1f\n", cpu * 1e9 / CALLS / iterations / threads);
  MPI_Finalize();
  print_peak_memory();
  return 0;
}
