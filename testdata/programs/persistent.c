/* Two ranks. A persistent request is a message each time it is started, and at no other time. */
#include "program.h"

static int in[8], out[3];
static MPI_Request pair[2];

FRAME void prepare(int other) {
  MPI_Recv_init(in, 8, MPI_INT, other, 0, WORLD, &pair[0]);
  MPI_Send_init(out, 3, MPI_INT, other, 0, WORLD, &pair[1]);
}

FRAME void release(void) {
  MPI_Request_free(&pair[0]);
  MPI_Request_free(&pair[1]);
}

FRAME void finish(void) { MPI_Waitall(2, pair, MPI_STATUSES_IGNORE); }

FRAME void restarted(void) {
  for (int i = 0; i < 5; i++) {
    out[0] = i;
    MPI_Start(&pair[0]);
    MPI_Start(&pair[1]);
    finish();
    CHECK(in[0] == i);
  }
  for (int i = 0; i < 7; i++) {
    MPI_Startall(2, pair);
    finish();
  }
}

FRAME void inactive(void) {
  int done, index;
  MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
  MPI_Wait(&pair[0], MPI_STATUS_IGNORE);
  MPI_Test(&pair[0], &done, MPI_STATUS_IGNORE);
  MPI_Waitany(2, pair, &index, MPI_STATUS_IGNORE);
  CHECK(done && index == MPI_UNDEFINED);
}

FRAME void cancelled_then_reused(void) {
  MPI_Start(&pair[0]);
  MPI_Cancel(&pair[0]);
  MPI_Wait(&pair[0], MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
  MPI_Startall(2, pair);
  MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
}

FRAME void with_nobody(void) {
  MPI_Startall(2, pair);
  MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
}

/* These requests may get the handles of the freed persistent ones. */
FRAME void recycled_handles(void) {
  MPI_Irecv(in, 8, MPI_INT, peer, 1, WORLD, &pair[0]);
  MPI_Isend(out, 1, MPI_INT, peer, 1, WORLD, &pair[1]);
  MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
}

int main(void) {
  start();
  prepare(peer);
  inactive();
  restarted();
  inactive();
  cancelled_then_reused();
  release();
  recycled_handles();
  prepare(MPI_PROC_NULL);
  with_nobody();
  release();
  return MPI_Finalize();
}
