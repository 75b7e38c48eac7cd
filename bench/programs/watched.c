/* Computes, sleeps in short turns or sleeps through, for two seconds, and prints the share of a core that the
 * collector's watcher took meanwhile. */
#include <glob.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SECONDS 2

/* Returns -1 if there is no watcher. */
static double watcher_seconds(void) {
  double ns = -1e9;
  glob_t tasks;
  glob("/proc/self/task/*", 0, NULL, &tasks);
  for (size_t i = 0; i < tasks.gl_pathc; i++) {
    char path[128], name[32] = "";
    snprintf(path, sizeof path, "%s/comm", tasks.gl_pathv[i]);
    FILE *file = fopen(path, "r");
    if (file && fgets(name, sizeof name, file) && strcmp(name, "waitall\n") == 0) {
      snprintf(path, sizeof path, "%s/schedstat", tasks.gl_pathv[i]);
      if ((file = freopen(path, "r", file)) && fscanf(file, "%lf", &ns) != 1) ns = -1e9;
    }
    if (file) fclose(file);
  }
  globfree(&tasks);
  return ns / 1e9;
}

static void measure(const char *name, useconds_t sleep_us) {
  double before = watcher_seconds(), start = MPI_Wtime();
  if (before < 0) MPI_Abort(MPI_COMM_WORLD, 1);
  while (MPI_Wtime() < start + SECONDS)
    if (sleep_us) usleep(sleep_us);
  printf("%s %f\n", name, 100 * (watcher_seconds() - before) / (MPI_Wtime() - start));
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  measure("computing", 0);
  measure("short sleeps", 100);
  measure("one long sleep", SECONDS * 1000000);
  MPI_Finalize();
}
