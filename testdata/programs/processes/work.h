/* For programs without MPI that time their own work. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "../parts.h"

#define FRAME __attribute__((noipa))
#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: false: %s\n", __FILE__, __LINE__, #condition), _exit(1)))

/* Spends CPU time, ending at a sample, with little stack. Returns the seconds since it began. */
static inline __attribute__((always_inline)) double work_for(double seconds) {
  double began = cpu_seconds();
  while (cpu_seconds() < began + seconds)
    for (volatile int i = 0; i < 20000; i++) {}
  await_sample();
  return cpu_seconds() - began;
}

static inline void tell(const char *name, double seconds) { dprintf(STDOUT_FILENO, "%s,%f\n", name, seconds); }

/* These work in the calling function, which they name. The sample before a part may be very late, so RUN takes it outside. */
#define WORK() tell(__func__, work_for(0.08))
#define WORK_AS_THREAD() (work_for(0.08), tell(__func__, cpu_seconds()))
#define RUN(part) (begin_part(), part())

static inline void await_child(pid_t child) {
  int status;
  CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}
