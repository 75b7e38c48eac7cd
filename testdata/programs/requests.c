/* Two ranks. Messages whose requests, datatypes or sizes are easy to lose track of. */
#include "program.h"
#include <pthread.h>
#include <string.h>

enum { OUTSTANDING = 3000 };

static int in[OUTSTANDING], out[OUTSTANDING];
static MPI_Request requests[2 * OUTSTANDING];

static void post_pair(int count, int other, MPI_Comm comm) {
  MPI_Irecv(in, 100, MPI_INT, other, 0, comm, &requests[0]);
  MPI_Isend(out, count, MPI_INT, other, 0, comm, &requests[1]);
}

static void finish_pair(void) { MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); }

FRAME void empty(void) {
  post_pair(0, peer, WORLD);
  finish_pair();
}

FRAME void to_self(void) {
  post_pair(2, rank, WORLD);
  finish_pair();
}

FRAME void short_receive(void) {
  post_pair(3, peer, WORLD);
  finish_pair();
}

FRAME void freed_send(void) {
  post_pair(4, peer, WORLD);
  MPI_Request_free(&requests[1]);
  finish_pair();
}

/* No call completes the first receive, and the second may get its handle. */
FRAME void freed_receive(void) {
  static int unseen;
  MPI_Irecv(&unseen, 1, MPI_INT, peer, 0, WORLD, &requests[0]);
  MPI_Request_free(&requests[0]);
  MPI_Ssend(out, 1, MPI_INT, peer, 0, WORLD);
  post_pair(5, peer, WORLD);
  finish_pair();
}

FRAME void copied_handles(void) {
  post_pair(6, peer, WORLD);
  MPI_Request copies[2] = {requests[1], requests[0]};
  memset(requests, 0xff, sizeof copies);
  MPI_Waitall(2, copies, MPI_STATUSES_IGNORE);
}

/* Each element is 6 ints spread over 10. Two are sent, into room for three. */
FRAME void freed_datatype(void) {
  MPI_Datatype strided, successor;
  MPI_Type_vector(3, 2, 4, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  MPI_Irecv(in, 3, strided, peer, 0, WORLD, &requests[0]);
  MPI_Isend(out, 2, strided, peer, 0, WORLD, &requests[1]);
  MPI_Type_free(&strided);
  finish_pair();

  /* A type of another size, which may get the same handle. */
  MPI_Type_contiguous(5, MPI_INT, &successor);
  MPI_Type_commit(&successor);
  MPI_Sendrecv(out, 1, successor, peer, 0, in, 1, successor, peer, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Type_free(&successor);
}

FRAME void freed_communicator(void) {
  MPI_Comm reversed;
  MPI_Comm_split(WORLD, 0, -rank, &reversed);
  post_pair(7, size - 1 - peer, reversed);
  MPI_Comm_free(&reversed);
  finish_pair();
}

FRAME void thousands(void) {
  for (int i = 0; i < OUTSTANDING; i++) MPI_Irecv(&in[i], 1, MPI_INT, peer, i, WORLD, &requests[i]);
  for (int i = 0; i < OUTSTANDING; i++) MPI_Isend(&out[i], 1, MPI_INT, peer, i, WORLD, &requests[OUTSTANDING + i]);
  MPI_Waitall(2 * OUTSTANDING, requests, MPI_STATUSES_IGNORE);
  CHECK(memcmp(in, out, sizeof in) == 0);
}

FRAME void *finishing_thread(void *unused) {
  finish_pair();
  return unused;
}

FRAME void posting_thread(void) {
  pthread_t thread;
  post_pair(8, peer, WORLD);
  CHECK(pthread_create(&thread, NULL, finishing_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

int main(void) {
  start_at(MPI_THREAD_SERIALIZED);
  for (int i = 0; i < OUTSTANDING; i++) out[i] = i;
  empty();
  to_self();
  short_receive();
  freed_send();
  freed_receive();
  copied_handles();
  freed_datatype();
  freed_communicator();
  thousands();
  posting_thread();
  return MPI_Finalize();
}
