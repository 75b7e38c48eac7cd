/* Has one fault, which the first argument names. With a second, it makes the change that the diagnosis advises. */
#include <omp.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#include "../spin.h"

#define STEPS 5
/* The CPU seconds that a fault has in each step. */
#define WORK 0.06

static bool fixed;
static int threads = 1;
static FILE *output;

/* Sound work, which must never be blamed. */
FRAME static void smooth(void) {
#pragma omp parallel num_threads(threads)
  spin(0.4 * WORK);
}

/* The fix writes binary data. */
FRAME static void save(void) {
  static double values[1000];
  if (fixed) {
    fwrite(values, sizeof values, 1, output);
    return;
  }
  FOR_CPU_SECONDS(WORK)
    for (int i = 0; i < 1000; i++) fprintf(output, "%.15e\n", values[i] + 1.0 / (i + 1));
}

FRAME static void save_part(void) {
  FOR_CPU_SECONDS(WORK / size)
    for (int i = 0; i < 1000; i++) fprintf(output, "%.15e\n", 1.0 / (i + 1));
}

/* The fix has each rank save its own part. */
FRAME static void checkpoint(void) {
  static double own[1000], all[2000];
  if (!fixed) MPI_Gather(own, 1000, MPI_DOUBLE, all, 1000, MPI_DOUBLE, 0, WORLD);
  for (int part = 0; part < size; part++)
    if (rank == (fixed ? part : 0)) save_part();
}

FRAME static void settle(void) {
  if (!fixed) usleep(WORK * 1e6);
}

/* The fix of these two does the work outside the lock. */
FRAME static void tally(void) {
#pragma omp parallel num_threads(2)
  {
    if (fixed) spin(WORK / 2);
#pragma omp critical
    if (!fixed) spin(WORK / 2);
  }
}

FRAME static void insert(void) {
  static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER;
  if (fixed) spin(WORK / 2);
  pthread_mutex_lock(&table);
  if (!fixed) spin(WORK / 2);
  pthread_mutex_unlock(&table);
}

FRAME static void *fill(void *unused) {
  for (int step = 0; step < STEPS; step++) insert();
  return unused;
}

FRAME static void reorder(void) {
  if (!fixed) {
    spin(WORK);
    return;
  }
#pragma omp parallel num_threads(2)
  spin(WORK / 2);
}

/* The costly rows come first. The fix deals them out in small chunks. */
FRAME static void triangle(void) {
#pragma omp parallel for num_threads(2) schedule(static, fixed ? 1 : 4)
  for (int row = 0; row < 8; row++) spin(row < 4 ? WORK / 4 : WORK / 40);
}

FRAME static void read_input(void) { spin(0.8); }

int main(int argc, char **argv) {
  CHECK(argc > 1 && (output = fopen("/dev/null", "w")));
  fixed = argc > 2;
#define IS(fault) (strcmp(argv[1], fault) == 0)
  if (IS("oversubscribed")) threads = fixed ? omp_get_num_procs() : 3 * sysconf(_SC_NPROCESSORS_ONLN);
  if (IS("binding") || IS("critical") || IS("idle_threads") || IS("uneven_region")) threads = 2;
  if (IS("startup") && !fixed) read_input();
  int steps = IS("too_short") && !fixed ? 0 : STEPS;
  start_at(MPI_THREAD_FUNNELED);
  for (int step = 0; step < steps; step++) {
    smooth();
    if (IS("output")) save();
    if (IS("funnelled_output")) checkpoint();
    if (IS("sleep")) settle();
    if (IS("critical")) tally();
    if (IS("idle_threads")) reorder();
    if (IS("uneven_region")) triangle();
    MPI_Barrier(WORLD);
  }
  if (IS("mutex")) {
    pthread_t other;
    CHECK(pthread_create(&other, NULL, fill, NULL) == 0);
    fill(NULL);
    pthread_join(other, NULL);
  }
  MPI_Finalize();
  return 0;
}
