/* Three threads receive six messages of one source and tag, which come 50 ms apart. With an argument their sizes differ. */
#include <pthread.h>

#include "rules.h"

enum { THREADS = 3, EACH = 2 };

FRAME static void *worker(void *unused) {
  int data[THREADS * EACH];
  for (int i = 0; i < EACH; i++) {
    stamp("asked");
    MPI_Recv(data, THREADS * EACH, MPI_INT, 0, 3, WORLD, MPI_STATUS_IGNORE);
  }
  return unused;
}

int main(int argc, char **argv) {
  int data[THREADS * EACH] = {0};
  pthread_t threads[THREADS];
  (void)argv;
  start_at(MPI_THREAD_MULTIPLE);
  MPI_Barrier(WORLD);
  for (int i = 0; rank == 0 && i < THREADS * EACH; i++) {
    usleep(50000);
    stamp("sent");
    MPI_Send(data, argc > 1 ? i + 1 : 1, MPI_INT, 1, 3, WORLD);
  }
  for (int i = 0; rank == 1 && i < THREADS; i++) pthread_create(&threads[i], NULL, worker, NULL);
  for (int i = 0; rank == 1 && i < THREADS; i++) pthread_join(threads[i], NULL);
  MPI_Finalize();
}
