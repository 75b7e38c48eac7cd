/* Each rank sends one message. With an argument, each then waits for USR1 or USR2 and says how many came. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static volatile sig_atomic_t signals;

static void count(int number) {
  (void)number;
  signals++;
}

int main(int argc, char **argv) {
  int rank, size, received;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc > 1) {
    signal(SIGUSR1, count);
    signal(SIGUSR2, count);
  }
  MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 0, &received, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  if (argc > 1) {
    if (rank == 0) puts("ready");
    fflush(stdout);
    for (int i = 0; i < 10000 && !signals; i++) usleep(10000);
    for (int i = 0; i < 20; i++) usleep(10000); /* time for a repeat to arrive */
    printf("signals: %d\n", (int)signals);
  }
  return MPI_Finalize();
}
