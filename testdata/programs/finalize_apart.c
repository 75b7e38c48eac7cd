/* Two ranks. Rank 1 reaches MPI_Finalize half a second after rank 0 has entered it. */
#include "meeting.h"
#include "stopwatch.h"

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF. */
static int on_finalize(MPI_Comm comm, int key, void *value, void *state) {
  (void)comm, (void)key, (void)value, (void)state;
  announce("finalizing");
  return MPI_SUCCESS;
}

FRAME void early(void) {
  int key;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  TIMED(MPI_Finalize());
}

FRAME void tardy(void) {
  await("finalizing");
  usleep(500000);
  TIMED(MPI_Finalize());
}

int main(void) {
  start();
  (rank == 0 ? early : tardy)();
  return 0;
}
