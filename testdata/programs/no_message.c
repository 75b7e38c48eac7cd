/* Two ranks. Calls that move no message, beside near twins that do. */
#include "program.h"

static int in[4], out[4];

static int class_of(int error) {
  int class;
  MPI_Error_class(error, &class);
  return class;
}

FRAME void null_peer(void) {
  MPI_Request requests[2];
  MPI_Message message;
  MPI_Send(out, 4, MPI_INT, MPI_PROC_NULL, 0, WORLD);
  MPI_Recv(in, 4, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Isend(out, 4, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
  MPI_Irecv(in, 4, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, 4, MPI_INT, &message, MPI_STATUS_IGNORE);
}

/* Rank 0 only sends, and rank 1 only receives. */
FRAME void half_null(void) {
  int to = rank == 0 ? 1 : MPI_PROC_NULL, from = rank == 1 ? 0 : MPI_PROC_NULL;
  MPI_Sendrecv(out, 2, MPI_INT, to, 1, in, 4, MPI_INT, from, 1, WORLD, MPI_STATUS_IGNORE);
}

FRAME void null_request(void) {
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Waitall(0, requests, MPI_STATUSES_IGNORE);
}

static int was_cancelled(MPI_Request *request) {
  int cancelled;
  MPI_Status status;
  MPI_Cancel(request);
  MPI_Wait(request, &status);
  MPI_Test_cancelled(&status, &cancelled);
  return cancelled;
}

FRAME void cancelled(void) {
  MPI_Request request;
  MPI_Irecv(in, 4, MPI_INT, peer, 2, WORLD, &request);
  CHECK(was_cancelled(&request));
}

FRAME void cancelled_too_late(void) {
  MPI_Request request;
  MPI_Status status;
  MPI_Irecv(in, 4, MPI_INT, peer, 3, WORLD, &request);
  MPI_Send(out, 3, MPI_INT, peer, 3, WORLD);
  for (int done = 0; !done;) MPI_Request_get_status(request, &done, &status);
  CHECK(!was_cancelled(&request));
}

FRAME void rejected(void) {
  MPI_Request request;
  CHECK(class_of(MPI_Send(out, 1, MPI_INT, size, 0, WORLD)) == MPI_ERR_RANK);
  CHECK(class_of(MPI_Send(out, -1, MPI_INT, peer, 0, WORLD)) == MPI_ERR_COUNT);
  CHECK(class_of(MPI_Send(out, 1, MPI_DATATYPE_NULL, peer, 0, WORLD)) == MPI_ERR_TYPE);
  CHECK(class_of(MPI_Send(out, 1, MPI_INT, peer, 0, MPI_COMM_NULL)) == MPI_ERR_COMM);
  CHECK(class_of(MPI_Isend(out, 1, MPI_INT, peer, -7, WORLD, &request)) == MPI_ERR_TAG);
  CHECK(class_of(MPI_Irecv(in, 1, MPI_INT, size, 0, WORLD, &request)) == MPI_ERR_RANK);
  CHECK(class_of(MPI_Recv(in, 1, MPI_INT, size, 0, WORLD, MPI_STATUS_IGNORE)) == MPI_ERR_RANK);
  CHECK(class_of(MPI_Bcast(in, 1, MPI_INT, size, WORLD)) == MPI_ERR_ROOT);
}

/* The sends succeed, and the receives fail for want of room. */
FRAME void truncated(void) {
  MPI_Request send, receive;
  MPI_Isend(out, 4, MPI_INT, peer, 4, WORLD, &send);
  CHECK(class_of(MPI_Recv(in, 1, MPI_INT, peer, 4, WORLD, MPI_STATUS_IGNORE)) == MPI_ERR_TRUNCATE);
  MPI_Wait(&send, MPI_STATUS_IGNORE);
  MPI_Irecv(in, 1, MPI_INT, peer, 5, WORLD, &receive);
  MPI_Send(out, 4, MPI_INT, peer, 5, WORLD);
  CHECK(class_of(MPI_Wait(&receive, MPI_STATUS_IGNORE)) == MPI_ERR_TRUNCATE);
}

/* One MPI_Waitall retires a good receive of 8 bytes and a truncated one.
 * Open MPI 4.1 hangs here at any thread level above MPI_THREAD_SINGLE. */
FRAME void partly_truncated(void) {
  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Irecv(&in[0], 2, MPI_INT, peer, 6, WORLD, &requests[0]);
  MPI_Irecv(&in[2], 1, MPI_INT, peer, 7, WORLD, &requests[1]);
  MPI_Send(out, 2, MPI_INT, peer, 6, WORLD);
  MPI_Send(out, 4, MPI_INT, peer, 7, WORLD);
  CHECK(class_of(MPI_Waitall(2, requests, statuses)) == MPI_ERR_IN_STATUS);
  CHECK(statuses[0].MPI_ERROR == MPI_SUCCESS && class_of(statuses[1].MPI_ERROR) == MPI_ERR_TRUNCATE);
}

int main(void) {
  start();
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  null_peer();
  half_null();
  null_request();
  cancelled();
  cancelled_too_late();
  rejected();
  truncated();
  partly_truncated();
  return MPI_Finalize();
}
