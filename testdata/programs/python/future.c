/* Looks like a CPython that is not known yet. */
#include <mpi.h>

const unsigned long Py_Version = 0x036300f0;

__attribute__((noipa)) void _PyEval_EvalFrameDefault(void) { MPI_Barrier(MPI_COMM_WORLD); }

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  _PyEval_EvalFrameDefault();
  MPI_Finalize();
}
