/* Two ranks. Every way to send, each with a size of its own, and every way to probe. */
#include "program.h"

static char in[8][64], out[64], attached[1024 + 2 * MPI_BSEND_OVERHEAD];

FRAME void send_modes(void) {
  MPI_Request receives[8], sends[4];
  for (int i = 0; i < 8; i++) MPI_Irecv(in[i], 64, MPI_BYTE, peer, i, WORLD, &receives[i]);
  MPI_Barrier(WORLD); /* A ready send needs its receive posted. */
  MPI_Send(out, 1, MPI_BYTE, peer, 0, WORLD);
  MPI_Ssend(out, 2, MPI_BYTE, peer, 1, WORLD);
  MPI_Bsend(out, 3, MPI_BYTE, peer, 2, WORLD);
  MPI_Rsend(out, 4, MPI_BYTE, peer, 3, WORLD);
  MPI_Isend(out, 5, MPI_BYTE, peer, 4, WORLD, &sends[0]);
  MPI_Issend(out, 6, MPI_BYTE, peer, 5, WORLD, &sends[1]);
  MPI_Ibsend(out, 7, MPI_BYTE, peer, 6, WORLD, &sends[2]);
  MPI_Irsend(out, 8, MPI_BYTE, peer, 7, WORLD, &sends[3]);
  MPI_Waitall(4, sends, MPI_STATUSES_IGNORE);
  MPI_Waitall(8, receives, MPI_STATUSES_IGNORE);
}

/* Gives the peer something to probe for. */
FRAME void offer(int bytes, int tag) {
  MPI_Request request;
  MPI_Isend(out, bytes, MPI_BYTE, peer, tag, WORLD, &request);
  MPI_Request_free(&request);
}

FRAME void probes(void) {
  MPI_Status status;
  offer(11, 11);
  MPI_Probe(peer, 11, WORLD, &status);
  for (int found = 0; !found;) MPI_Iprobe(peer, 11, WORLD, &found, &status);
  CHECK(bytes_in(&status) == 11);
  MPI_Recv(in[0], 64, MPI_BYTE, peer, 11, WORLD, MPI_STATUS_IGNORE);
}

FRAME void matched_probes(void) {
  MPI_Message message;
  MPI_Request request;
  offer(12, 12);
  MPI_Mprobe(peer, 12, WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in[0], 64, MPI_BYTE, &message, MPI_STATUS_IGNORE);
  offer(13, 13);
  for (int found = 0; !found;) MPI_Improbe(peer, 13, WORLD, &found, &message, MPI_STATUS_IGNORE);
  MPI_Imrecv(in[0], 64, MPI_BYTE, &message, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

FRAME void both_ways(void) {
  int value = rank;
  MPI_Sendrecv(out, 9, MPI_BYTE, peer, 20, in[0], 64, MPI_BYTE, peer, 20, WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace(&value, 1, MPI_INT, peer, 21, peer, 21, WORLD, MPI_STATUS_IGNORE);
  CHECK(value == peer);
}

FRAME void fruitless_polls(void) {
  for (int i = 0, found; i < 1000; i++) {
    MPI_Iprobe(peer, 99, WORLD, &found, MPI_STATUS_IGNORE);
    CHECK(!found);
  }
}

FRAME void local_queries(void) {
  int ignored;
  MPI_Comm_rank(WORLD, &ignored);
  MPI_Type_size(MPI_INT, &ignored);
  MPI_Wtime();
  MPI_Barrier(WORLD);
}

int main(void) {
  start();
  MPI_Buffer_attach(attached, sizeof attached);
  send_modes();
  probes();
  matched_probes();
  both_ways();
  fruitless_polls();
  local_queries();
  return MPI_Finalize();
}
