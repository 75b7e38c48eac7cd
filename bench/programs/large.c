/* Runs that are large in some other way than their number of calls. The arguments are the way and its size. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#define FRAME static __attribute__((noipa, optimize("no-optimize-sibling-calls")))

enum { BITS = 17 };

static int rank;

/* Rank 1 is a little late, so that there is waiting to explain. */
FRAME void meet(MPI_Comm comm) {
  for (volatile int i = 0; i < 1000 * rank; i++) {
  }
  MPI_Barrier(comm);
}

/* Each bit of a path chooses a function, so each path is another stack. */
FRAME void descend(int path, int bits);
FRAME void left(int path, int bits) { descend(path, bits); }
FRAME void right(int path, int bits) { descend(path, bits); }
FRAME void descend(int path, int bits) {
  if (bits == 0) meet(MPI_COMM_WORLD);
  else if (path >> (bits - 1) & 1) right(path, bits - 1);
  else left(path, bits - 1);
}

FRAME void recurse(int levels) {
  meet(MPI_COMM_WORLD);
  if (levels > 1) recurse(levels - 1);
}

FRAME void use_communicator(void) {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  meet(comm);
  MPI_Comm_free(&comm);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char *way = argc == 3 ? argv[1] : "";
  int size = argc == 3 ? atoi(argv[2]) : 0;
  if (!strcmp(way, "stacks") && size <= 1 << BITS)
    for (int path = 0; path < size; path++) descend(path, BITS);
  else if (!strcmp(way, "recursion")) recurse(size);
  else if (!strcmp(way, "communicators"))
    for (int i = 0; i < size; i++) use_communicator();
  else MPI_Abort(MPI_COMM_WORLD, 2);
  MPI_Finalize();
  return 0;
}
