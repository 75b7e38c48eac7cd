/* Two ranks use a window and a file, and rank 1 is late for each step. Rank 0 prints, for each step, the
 * least and the most that its calls can have waited, by the ranks' own clocks. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

#define STEP __attribute__((noipa)) static void

static int rank, cells[4];
static MPI_Comm reversed;
static MPI_Group other;
static MPI_Win window;
static MPI_File file;

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec * 1e-9;
}

/* The window's ranks are the world's reversed, so a rank's own number names the other. */
static void put(void) { MPI_Put(cells, 1 + rank, MPI_INT, rank, 2, 1 + rank, MPI_INT, window); }

static void epoch(int is_origin, int polls) {
  if (is_origin) {
    MPI_Win_start(other, 0, window);
    put();
    MPI_Win_complete(window);
    return;
  }
  MPI_Win_post(other, 0, window);
  if (!polls) MPI_Win_wait(window);
  for (int is_over = !polls; !is_over;) MPI_Win_test(window, &is_over);
}

STEP create(void) { MPI_Win_create(cells, sizeof cells, sizeof *cells, MPI_INFO_NULL, reversed, &window); }

STEP fence(void) {
  int got;
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Get(&got, 1, MPI_INT, rank, 0, 1, MPI_INT, window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
}

STEP late_post(void) { epoch(rank == 0, 0); }
STEP late_origin(void) { epoch(rank == 1, 0); }
STEP polled(void) { epoch(rank == 1, 1); }
STEP after_pause(void) { epoch(rank == 1, 0); }
STEP release(void) { MPI_Win_free(&window); }

STEP open_file(const char *name) { MPI_File_open(reversed, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file); }
STEP view(void) { MPI_File_set_view(file, 16 * rank, MPI_INT, MPI_INT, "native", MPI_INFO_NULL); }
STEP write_all(void) { MPI_File_write_at_all(file, 0, cells, 4, MPI_INT, MPI_STATUS_IGNORE); }

STEP split(void) {
  MPI_File_read_at_all_begin(file, 0, cells, 3, MPI_INT);
  MPI_File_read_at_all_end(file, cells, MPI_STATUS_IGNORE);
}

STEP started(void) {
  MPI_Request request;
  MPI_File_iwrite_at_all(file, 0, cells, 2, MPI_INT, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

STEP flush(void) { MPI_File_sync(file); }
STEP close_file(void) { MPI_File_close(&file); }

#define LATE(step, ...)                                        \
  do {                                                         \
    MPI_Barrier(MPI_COMM_WORLD);                               \
    if (rank) nanosleep(&(struct timespec){0, 40000000}, 0);   \
    double start = now();                                      \
    step(__VA_ARGS__);                                         \
    report(#step, start, now());                               \
  } while (0)

static void report(const char *step, double start, double end) {
  double late = start;
  MPI_Bcast(&late, 1, MPI_DOUBLE, 1, MPI_COMM_WORLD);
  if (rank == 0) printf("step %s %f %f\n", step, end > late && late > start ? late - start : 0, end - start);
}

int main(int argc, char **argv) {
  MPI_Group world;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  MPI_Comm_set_name(reversed, "first");
  MPI_Comm_set_name(reversed, "reversed");
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_excl(world, 1, &rank, &other);
  LATE(create);
  if (rank == 1) MPI_Win_set_name(window, "halo");
  LATE(fence);
  LATE(late_post);
  LATE(late_origin);
  LATE(polled);
  /* Epochs whose target is not recorded must leave the next one its own signals. */
  if (argc > 2) {
    MPI_Pcontrol(!rank);
    epoch(rank == 0, 0);
    epoch(rank == 1, 0);
    MPI_Pcontrol(1);
    LATE(after_pause);
  }
  LATE(release);
  LATE(open_file, argv[1]);
  LATE(view);
  LATE(write_all);
  LATE(split);
  LATE(started);
  LATE(flush);
  LATE(close_file);
  MPI_Finalize();
  return 0;
}
