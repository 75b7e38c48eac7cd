/* Two partitioned transfers and an ordinary message share a tag, and start in other orders than they were made.
 * Another thread readies the last partition late. With an argument, the sender pauses for the first round. */
#include <pthread.h>

#include "rules.h"

static int narrow[3 * 2], wide[2 * 50], plain[7];
static MPI_Request first, second;

FRAME static void *finish_late(void *unused) {
  linger();
  stamp("ready");
  MPI_Pready(2, first);
  return unused;
}

FRAME static void give(int is_late) {
  pthread_t thread;
  MPI_Send(plain, 7, MPI_INT, 1, 5, WORLD);
  MPI_Start(&second);
  MPI_Start(&first);
  MPI_Pready_list(2, (int[]){1, 0}, second);
  MPI_Pready_range(0, is_late ? 1 : 2, first);
  MPI_Wait(&second, MPI_STATUS_IGNORE);
  if (is_late) {
    pthread_create(&thread, NULL, finish_late, NULL);
    pthread_join(thread, NULL);
  }
  MPI_Wait(&first, MPI_STATUS_IGNORE);
}

FRAME static void await_late(void) {
  stamp("waiting");
  MPI_Wait(&first, MPI_STATUS_IGNORE);
}

FRAME static void take(int is_late) {
  MPI_Start(&first);
  MPI_Start(&second);
  MPI_Recv(plain, 7, MPI_INT, 0, 5, WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&second, MPI_STATUS_IGNORE);
  if (is_late) await_late();
  else MPI_Wait(&first, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
  (void)argv;
  start_at(MPI_THREAD_MULTIPLE);
  if (rank == 0) {
    MPI_Psend_init(narrow, 3, 2, MPI_INT, 1, 5, WORLD, MPI_INFO_NULL, &first);
    MPI_Psend_init(wide, 2, 50, MPI_INT, 1, 5, WORLD, MPI_INFO_NULL, &second);
    if (argc > 1) MPI_Pcontrol(0);
    give(0);
    if (argc > 1) MPI_Pcontrol(1);
    give(1);
  } else {
    MPI_Precv_init(narrow, 3, 2, MPI_INT, 0, 5, WORLD, MPI_INFO_NULL, &first);
    MPI_Precv_init(wide, 2, 50, MPI_INT, 0, 5, WORLD, MPI_INFO_NULL, &second);
    take(0);
    take(1);
  }
  MPI_Request_free(&first);
  MPI_Request_free(&second);
  MPI_Finalize();
}
