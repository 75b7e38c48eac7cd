/* MPI for any Python, through ctypes. */
#include <mpi.h>
#include <pthread.h>

#include "../parts.h"

void start(void) {
  int provided;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
}

void finish(void) { MPI_Finalize(); }

void barrier(void) { MPI_Barrier(MPI_COMM_SELF); }

void call_back(void (*function)(void)) { function(); }

static void *run_thread(void *function) {
  call_back((void (*)(void))function);
  return NULL;
}

void call_in_thread(void *function) {
  pthread_t thread;
  pthread_create(&thread, NULL, run_thread, function);
  pthread_join(thread, NULL);
}

double next_sample(void) { return await_sample(); }

void in_team(void) {
#pragma omp parallel num_threads(2)
#pragma omp critical
  barrier();
}
