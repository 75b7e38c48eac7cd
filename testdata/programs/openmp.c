/* Each of three OpenMP threads burns 0.1 s and sends itself 8 bytes. */
#include "spin.h"
#include <omp.h>

FRAME void share(int tag) {
  double value = 0;
  spin(0.1);
  end_part(__func__);
  MPI_Sendrecv_replace(&value, 1, MPI_DOUBLE, 0, tag, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

int main(void) {
  start_at(MPI_THREAD_MULTIPLE);
#pragma omp parallel num_threads(3)
  {
    begin_part();
    share(omp_get_thread_num());
  }
  return MPI_Finalize();
}
