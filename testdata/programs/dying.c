/* Two ranks exchange 1000 messages each, and then end in the way that the argument names. */
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "meeting.h"

FRAME static void exchange(void) {
  for (int i = 0; i < 1000; i++) {
    int value = i + rank;
    MPI_Sendrecv_replace(&value, 1, MPI_INT, peer, 0, peer, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK(value == i + peer);
  }
}

FRAME static void stuck_receiving(void) {
  int value;
  MPI_Recv(&value, 1, MPI_INT, peer, 7, WORLD, MPI_STATUS_IGNORE);
}

FRAME static void stuck_waiting(void) {
  int value;
  MPI_Request request;
  MPI_Irecv(&value, 1, MPI_INT, peer, 8, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

FRAME static void flood(void) {
  for (int i = 0; i < 300000; i++) ECHO(1);
}

FRAME static void alone(void) { ECHO(3); }

static void fork_child(void) {
  int status;
  pid_t child = fork();
  if (child == 0) exit(5);
  CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 5);
}

static void die(const char *how) {
  await("die"); /* from the test, once rank 0 is in its receive */
  if (!strcmp(how, "abort")) {
    MPI_Abort(WORLD, 3);
    for (;;) pause(); /* MPICH 5 returns, and leaves the killing to its launcher */
  }
  if (!strcmp(how, "quit")) exit(3);
  *(volatile int *)(size_t)(rank - 1) = 0;
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  const char *how = argv[1];
  start();
  if (!strcmp(how, "fork")) fork_child();
  exchange();
  if (!strcmp(how, "small-files")) CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 19, 1 << 19}) == 0);
  if (!strcmp(how, "flood") || !strcmp(how, "small-files")) {
    MPI_Barrier(WORLD); /* so that neither fills the disk before the other has recorded its exchange */
    flood();
  } else if (!strcmp(how, "fork")) {
    fork_child();
  } else if (!strcmp(how, "alone")) {
    if (rank == 1) alone();
  } else if (strcmp(how, "exit") && strcmp(how, "_exit")) {
    if (rank == 0) stuck_receiving();
    if (!strcmp(how, "hang")) stuck_waiting();
    die(how);
  }
  if (rank == 0) puts("right answer");
  fflush(stdout);
  MPI_Finalize();
  if (!strcmp(how, "_exit")) {
    /* MPICH 5 kills ranks still in MPI_Finalize when one leaves like this. */
    announce(rank ? "finalized.1" : "finalized.0");
    await(peer ? "finalized.1" : "finalized.0");
    _exit(0);
  }
  exit(0);
}
