#include <mpi.h>

#define KEEP __attribute__((noipa))

namespace {
KEEP void hidden(MPI_Comm comm) { MPI_Barrier(comm); }
}

template <class T> KEEP void generic(T comm) { hidden(comm); }

struct Grid {
  MPI_Comm comm;
  KEEP Grid(MPI_Comm c) : comm(c) { meet(); }
  KEEP void meet() const { generic(comm); }
};

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  Grid grid(MPI_COMM_WORLD);
  grid.meet();
  MPI_Finalize();
}
