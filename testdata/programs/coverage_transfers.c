/* One-sided and file calls on two ranks. The argument names a file to make. */
#include <mpi.h>

#define CASE __attribute__((noipa)) void

static int rank, other, data[100], result[100];
static MPI_Win win;
static MPI_File file;

CASE fenced(void) {
  MPI_Win_fence(0, win);
  MPI_Put(data, 10, MPI_INT, other, 0, 10, MPI_INT, win);
  MPI_Put(data, 10, MPI_INT, MPI_PROC_NULL, 0, 10, MPI_INT, win);
  MPI_Get(result, 7, MPI_INT, other, 20, 7, MPI_INT, win);
  MPI_Accumulate(data, 3, MPI_INT, other, 40, 3, MPI_INT, MPI_SUM, win);
  MPI_Win_fence(0, win);
}

CASE locked(void) {
  MPI_Request requests[2];
  MPI_Win_lock(MPI_LOCK_SHARED, other, 0, win);
  MPI_Rput(data, 5, MPI_INT, other, 0, 5, MPI_INT, win, &requests[0]);
  MPI_Rget(result, 6, MPI_INT, other, 10, 6, MPI_INT, win, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Get_accumulate(data, 2, MPI_INT, result, 2, MPI_INT, other, 20, 2, MPI_INT, MPI_SUM, win);
  MPI_Fetch_and_op(data, result + 10, MPI_INT, other, 30, MPI_NO_OP, win);
  MPI_Win_unlock(other, win);
}

CASE writes(void) {
  MPI_Request request;
  MPI_File_write_at_all(file, 100 * rank, data, 20, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_iwrite_at(file, 100 * rank + 80, data, 5, MPI_INT, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_sync(file);
}

/* The file has 200 bytes. */
CASE short_read(void) { MPI_File_read_at(file, 188, result, 100, MPI_INT, MPI_STATUS_IGNORE); }

CASE later_reads(void) {
  MPI_Request requests[2] = {MPI_REQUEST_NULL};
  MPI_File_iread_at(file, 0, result, 9, MPI_INT, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_File_read_at_all_begin(file, 100 * rank, result, 4, MPI_INT);
  MPI_File_read_at_all_end(file, result, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
  int *base;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  other = 1 - rank;
  MPI_Win_allocate(sizeof data, sizeof *data, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
  fenced();
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  locked();
  MPI_Win_free(&win);
  MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  writes();
  short_read();
  later_reads();
  MPI_File_close(&file);
  return MPI_Finalize();
}
