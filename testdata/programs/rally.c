/* Two ranks hit one message back and forth, slowly enough that each receive waits for its send. */
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "program.h"

/* A host named "...-far" has the time of day wrong, which no namespace can arrange. */
int clock_gettime(clockid_t clock, struct timespec *now) {
  char host[256] = "";
  int result = (int)syscall(SYS_clock_gettime, clock, now);
  if (clock == CLOCK_REALTIME && gethostname(host, sizeof host) == 0 && strstr(host, "-far")) now->tv_sec += 3;
  return result;
}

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
