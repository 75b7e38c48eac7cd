// One rank. C++ names, and an MPI call made while an exception unwinds the stack.
#include "program.h"
#include <stdexcept>

namespace mesh {

struct Grid {
  FRAME void exchange() { ECHO(1); }
  void flush() { ECHO(2); }
};

template <typename T> FRAME void share(T) { ECHO(sizeof(T)); }

struct Guard {
  FRAME ~Guard() { ECHO(16); }
};

FRAME void fail() {
  Guard guard;
  throw std::runtime_error("expected");
}

} // namespace mesh

int main() {
  start();
  mesh::Grid grid;
  grid.exchange();
  grid.flush();
  mesh::share(1.0f);
  mesh::share(1.0);
  try {
    mesh::fail();
  } catch (const std::runtime_error &) {
    return MPI_Finalize();
  }
  return 1;
}
