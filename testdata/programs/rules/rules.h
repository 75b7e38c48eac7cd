/* Programs whose waits follow from their own clocks. All ranks are on one host, and so share a clock. */
#ifndef RULES_H
#define RULES_H

#include <string.h>
#include <unistd.h>

#include "../program.h"
#include "../stopwatch.h"

/* Prints "name,seconds" for the present moment. */
static inline void stamp(const char *name) {
  printf("%s,%.6f\n", name, elapsed_seconds());
  fflush(stdout);
}

static inline void linger(void) { usleep(150000); }

#endif
