/* Two ranks. Each completion call retires three receives of 10, 20 and 30 bytes, mixed with
 * three sends and a null request: once with statuses, and once without. */
#include "program.h"

enum { MESSAGES = 3, ACTIVE = 2 * MESSAGES, SLOTS = ACTIVE + 1 };

static char in[MESSAGES][100], out[100];
static MPI_Request requests[SLOTS];
static MPI_Status *one, *many;
static int indices[SLOTS];

FRAME void post(void) {
  requests[0] = MPI_REQUEST_NULL;
  for (int i = 0; i < MESSAGES; i++) {
    MPI_Irecv(in[i], 100, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[1 + 2 * i]);
    MPI_Isend(out, 10 * (i + 1), MPI_BYTE, peer, i, WORLD, &requests[2 + 2 * i]);
  }
}

FRAME void by_wait(void) {
  for (int i = 0; i < SLOTS; i++) MPI_Wait(&requests[i], one);
}

FRAME void by_waitall(void) {
  MPI_Waitall(SLOTS, requests, many);
  if (many != MPI_STATUSES_IGNORE) CHECK(many[3].MPI_SOURCE == peer && many[3].MPI_TAG == 1 && bytes_in(&many[3]) == 20);
}

FRAME void by_waitany(void) {
  for (int index = 0; index != MPI_UNDEFINED;) MPI_Waitany(SLOTS, requests, &index, one);
}

FRAME void by_waitsome(void) {
  for (int count = 0; count != MPI_UNDEFINED;) MPI_Waitsome(SLOTS, requests, &count, indices, many);
}

FRAME void by_test(void) {
  for (int i = 0; i < SLOTS; i++)
    for (int done = 0; !done;) MPI_Test(&requests[i], &done, one);
}

FRAME void by_testall(void) {
  for (int done = 0; !done;) MPI_Testall(SLOTS, requests, &done, many);
}

FRAME void by_testany(void) {
  for (int done = 0, index = 0; !done || index != MPI_UNDEFINED;) MPI_Testany(SLOTS, requests, &index, &done, one);
}

FRAME void by_testsome(void) {
  for (int count = 0; count != MPI_UNDEFINED;) MPI_Testsome(SLOTS, requests, &count, indices, many);
}

/* Sees every request complete, and retires none. */
FRAME void peek(void) {
  MPI_Status status;
  for (int i = 1; i < SLOTS; i++)
    for (int done = 0; !done;) MPI_Request_get_status(requests[i], &done, &status);
}

FRAME void round_of_all(void) {
  void (*const ways[])(void) = {by_wait, by_waitall, by_waitany, by_waitsome, by_test, by_testall, by_testany, by_testsome};
  for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
    post();
    if (one == MPI_STATUS_IGNORE) peek();
    ways[way]();
    for (int i = 0; i < SLOTS; i++) CHECK(requests[i] == MPI_REQUEST_NULL);
  }
}

int main(void) {
  static MPI_Status statuses[SLOTS];
  start();
  one = many = statuses;
  round_of_all();
  one = MPI_STATUS_IGNORE;
  many = MPI_STATUSES_IGNORE;
  round_of_all();
  return MPI_Finalize();
}
