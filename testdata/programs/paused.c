/* Requests that span a pause of the recording, in both directions. */
#include "program.h"

static int in[3][4], out[4];
static MPI_Request requests[6];

FRAME void before(void) {
  MPI_Irecv(in[0], 4, MPI_INT, peer, 0, WORLD, &requests[0]);
  MPI_Issend(out, 1, MPI_INT, peer, 0, WORLD, &requests[1]);
}

FRAME void during(int exchanges) {
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < exchanges; i++) MPI_Sendrecv_replace(out, 4, MPI_INT, peer, 0, peer, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
  MPI_Irecv(in[1], 4, MPI_INT, peer, 0, WORLD, &requests[2]);
  MPI_Issend(out, 2, MPI_INT, peer, 0, WORLD, &requests[3]);
}

FRAME void after(void) {
  MPI_Irecv(in[2], 4, MPI_INT, peer, 0, WORLD, &requests[4]);
  MPI_Issend(out, 3, MPI_INT, peer, 0, WORLD, &requests[5]);
  MPI_Waitall(4, requests + 2, MPI_STATUSES_IGNORE);
}

int main(void) {
  start();
  before();
  MPI_Pcontrol(0);
  during(1000);
  MPI_Pcontrol(1);
  after();
  MPI_Finalize();
  return 0;
}
