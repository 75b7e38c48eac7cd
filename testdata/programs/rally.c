/* Two ranks hit one message back and forth, slowly enough that each receive waits for its send. */
#include <unistd.h>

#include "program.h"

FRAME static void rally(void) {
  char ball[8] = "";
  for (int stroke = 0; stroke < 20; stroke++) {
    if (stroke % 2 == rank) {
      usleep(5000);
      MPI_Send(ball, sizeof ball, MPI_BYTE, peer, 0, WORLD);
    } else {
      MPI_Recv(ball, sizeof ball, MPI_BYTE, peer, 0, WORLD, MPI_STATUS_IGNORE);
    }
  }
}

int main(void) {
  start();
  rally();
  MPI_Finalize();
}
