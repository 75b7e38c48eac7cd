/* What ring.c of format 1 does, on a named communicator, with a parallel region, a sleep, a window and a file. */
#include <mpi.h>
#include <omp.h>
#include <unistd.h>

static void compute(void) {
#pragma omp parallel num_threads(2)
  for (double end = omp_get_wtime() + 0.04 * (1 + omp_get_thread_num()); omp_get_wtime() < end;) {
  }
}

static void share(MPI_Comm ring, int rank, int next) {
  double mine = rank, theirs;
  MPI_Win window;
  MPI_Win_create(&theirs, sizeof theirs, 1, MPI_INFO_NULL, ring, &window);
  MPI_Win_fence(0, window);
  MPI_Put(&mine, 1, MPI_DOUBLE, next, 0, 1, MPI_DOUBLE, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  MPI_File file;
  MPI_File_open(ring, "ring.out", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at(file, rank * 8, &theirs, 1, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

int main(int argc, char **argv) {
  int rank, size, provided;
  double out[100] = {0}, in[100];
  MPI_Comm ring;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_dup(MPI_COMM_WORLD, &ring);
  MPI_Comm_set_name(ring, "ring");
  MPI_Comm_rank(ring, &rank);
  MPI_Comm_size(ring, &size);
  for (int step = 0; step < 3; step++)
    MPI_Sendrecv(out, 100, MPI_DOUBLE, (rank + 1) % size, step, in, 100, MPI_DOUBLE, (rank + size - 1) % size, step, ring, MPI_STATUS_IGNORE);
  compute();
  usleep(50000);
  share(ring, rank, (rank + 1) % size);
  MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, ring);
  MPI_Finalize();
  return 0;
}
