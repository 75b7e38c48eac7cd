/* One rank. Moves more bytes than 32 bits can count. */
#include "program.h"

enum { MEBIBYTE = 1 << 20, MESSAGES = 4100 };

int main(void) {
  static char in[MEBIBYTE], out[MEBIBYTE];
  start();
  for (int i = 0; i < MESSAGES; i++)
    MPI_Sendrecv(out, MEBIBYTE, MPI_BYTE, rank, 0, in, MEBIBYTE, MPI_BYTE, rank, 0, WORLD, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
