/* Two ranks hit one message back and forth, slowly enough that each receive waits for its send. */
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "program.h"

/* The collector's exchanges with collect, each of which ends as it next reads the clock. */
static __thread uint64_t asked_ns;
static uint64_t quickest_ns;

ssize_t recvfrom(int socket, void *data, size_t size, int flags, struct sockaddr *from, socklen_t *from_size) {
  struct { char token[16]; uint64_t sent_ns, reference_ns; } *answer = data;
  ssize_t got = syscall(SYS_recvfrom, socket, data, size, flags, from, from_size);
  if (from && size == sizeof *answer && got == sizeof *answer) asked_ns = answer->sent_ns;
  return got;
}

/* A host named "...-far" has the time of day wrong, which no namespace can arrange. */
int clock_gettime(clockid_t clock, struct timespec *now) {
  char host[256] = "";
  int result = (int)syscall(SYS_clock_gettime, clock, now);
  if (clock == CLOCK_MONOTONIC_RAW && asked_ns) {
    uint64_t round_trip_ns = now->tv_sec * 1000000000ull + now->tv_nsec - asked_ns;
    if (!quickest_ns || round_trip_ns < quickest_ns) quickest_ns = round_trip_ns;
    asked_ns = 0;
  }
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
  uint64_t in_init_ns = quickest_ns;
  quickest_ns = 0;
  rally();
  MPI_Finalize();
  printf("round trip,%.9f\n", (in_init_ns > quickest_ns ? in_init_ns : quickest_ns) / 1e9);
}
