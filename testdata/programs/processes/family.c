/* A rank that comes from an exec and a fork, and whose children end in every way. */
#include "work.h"

#include <mpi.h>
#include <spawn.h>

#define STEP(name) \
  FRAME static void name(void) { WORK(); }
STEP(before_exec)
STEP(before_fork)
STEP(in_rank)
STEP(ends_by_exit)
STEP(ends_by_signal)
STEP(ends_by_exec)
STEP(in_daemon)
STEP(through_shell)

static void echo(void) {
  int value = 0;
  MPI_Sendrecv_replace(&value, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

static void start_brief_children(void) {
  for (int i = 0; i < 10; i++) {
    pid_t child = vfork();
    if (child == 0) execl("/nonexistent", "", NULL), _exit(0);
    await_child(child);
    if ((child = fork()) == 0) _exit(0);
    await_child(child);
    CHECK(posix_spawnp(&child, "true", NULL, NULL, (char *[]){"true", NULL}, environ) == 0);
    await_child(child);
  }
}

static void start_children(const char *program) {
  int status, alive[2];
  pid_t child;
  if ((child = fork()) == 0) RUN(ends_by_exit), _exit(0);
  await_child(child);
  if ((child = fork()) == 0) RUN(ends_by_signal), raise(SIGKILL);
  CHECK(waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGKILL);
  if ((child = fork()) == 0) RUN(ends_by_exec), execle("/bin/sh", "sh", "-c", "exit $S", NULL, (char *[]){"S=0", NULL}), _exit(1);
  await_child(child);

  /* These two outlive their parents, and hold the pipe open. */
  CHECK(pipe(alive) == 0);
  if ((child = fork()) == 0) CHECK(daemon(1, 1) == 0), RUN(in_daemon), _exit(0);
  await_child(child);
  setenv("PROGRAM", program, 1);
  CHECK(system("(\"$PROGRAM\" shell; :) &") == 0);
  close(alive[1]);
  CHECK(read(alive[0], &status, 1) == 0);
}

int main(int argc, char **argv) {
  if (argc == 1) RUN(before_exec), execlp(argv[0], argv[0], "again", NULL);
  if (strcmp(argv[1], "shell") == 0) return RUN(through_shell), 0;
  RUN(before_fork);
  pid_t rank = fork();
  if (rank) return await_child(rank), 0;

  MPI_Init(NULL, NULL);
  echo();
  start_brief_children();
  start_children(argv[0]);
  RUN(in_rank);
  echo();
  return MPI_Finalize();
}
