/* Elapsed time as the program sees it, which bounds that of the calls within however busy the machine is. */
#ifndef STOPWATCH_H
#define STOPWATCH_H

#include <stdio.h>
#include <time.h>

static inline double elapsed_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_RAW, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

/* Prints "function,seconds". */
#define TIMED(call)                                          \
  do {                                                       \
    double began = elapsed_seconds();                        \
    call;                                                    \
    printf("%s,%f\n", __func__, elapsed_seconds() - began); \
  } while (0)

#endif
