/* Two pairs of threads. In each, one posts requests and the other completes them, so the library
 * hands a handle out again while the call that freed it has yet to return. Each pair has its own size. */
#include "program.h"
#include <pthread.h>
#include <semaphore.h>

enum { ROUNDS = 5000, SLOTS = 8 };

static struct pair {
  int bytes;
  sem_t vacant, posted;
  MPI_Request requests[SLOTS][2];
  char incoming[SLOTS][16];
} pairs[2] = {{.bytes = 3}, {.bytes = 7}};

FRAME void *post(void *argument) {
  static const char outgoing[16];
  struct pair *pair = argument;
  for (int i = 0; i < ROUNDS; i++) {
    MPI_Request *requests = pair->requests[i % SLOTS];
    CHECK(sem_wait(&pair->vacant) == 0);
    MPI_Irecv(pair->incoming[i % SLOTS], 16, MPI_BYTE, rank, pair->bytes, WORLD, &requests[0]);
    MPI_Isend(outgoing, pair->bytes, MPI_BYTE, rank, pair->bytes, WORLD, &requests[1]);
    sem_post(&pair->posted);
  }
  return NULL;
}

static void complete(struct pair *pair) {
  for (int i = 0; i < ROUNDS; i++) {
    CHECK(sem_wait(&pair->posted) == 0);
    MPI_Waitall(2, pair->requests[i % SLOTS], MPI_STATUSES_IGNORE);
    sem_post(&pair->vacant);
  }
}

FRAME void *complete_small(void *pair) { return complete(pair), NULL; }
FRAME void *complete_large(void *pair) { return complete(pair), NULL; }

int main(void) {
  pthread_t threads[4];
  start_at(MPI_THREAD_MULTIPLE);
  for (int i = 0; i < 2; i++) {
    sem_init(&pairs[i].vacant, 0, SLOTS);
    sem_init(&pairs[i].posted, 0, 0);
    CHECK(pthread_create(&threads[i], NULL, post, &pairs[i]) == 0);
    CHECK(pthread_create(&threads[2 + i], NULL, i ? complete_large : complete_small, &pairs[i]) == 0);
  }
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  return MPI_Finalize();
}
