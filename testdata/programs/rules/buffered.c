/* Each receive is posted while its buffered send, which is large, is still being copied. */
#include "rules.h"

enum { BYTES = 16 << 20 };
static char data[BYTES], buffer[3 * (BYTES + MPI_BSEND_OVERHEAD)];

static void go(void) { MPI_Send(NULL, 0, MPI_BYTE, 1, 1, WORLD); }

FRAME static void blocking(void) { MPI_Bsend(data, BYTES, MPI_BYTE, 1, 0, WORLD); }

FRAME static void immediate(void) {
  MPI_Request request;
  MPI_Ibsend(data, BYTES, MPI_BYTE, 1, 0, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

FRAME static void persistent(void) {
  MPI_Request request;
  MPI_Bsend_init(data, BYTES, MPI_BYTE, 1, 0, WORLD, &request);
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
}

int main(void) {
  void (*const forms[])(void) = {blocking, immediate, persistent};
  start();
  MPI_Buffer_attach(buffer, sizeof buffer);
  for (int i = 0; i < 3; i++) {
    MPI_Barrier(WORLD);
    if (rank == 0) {
      go();
      forms[i]();
    } else {
      MPI_Recv(NULL, 0, MPI_BYTE, 0, 1, WORLD, MPI_STATUS_IGNORE);
      usleep(1000);
      MPI_Recv(data, BYTES, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
  }
  MPI_Buffer_detach(&(void *){NULL}, &(int){0});
  MPI_Finalize();
}
