/* Time, in ticks that the log's Clock records turn into seconds. */
#pragma once

#include <time.h>

#include "base.h"

extern EXPORTED bool waitall_clock_is_counter;

/* Dropping the counter's low bits leaves about 3 ns a tick, and most durations one byte. */
#define COUNTER_SHIFT 3

INLINE uint64_t clock_ns(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

INLINE struct timespec timespec_of(uint64_t ns) {
  return (struct timespec){(time_t)(ns / 1000000000u), (long)(ns % 1000000000u)};
}

INLINE uint64_t clock_ticks(void) {
#ifdef __x86_64__
  if (LIKELY(waitall_clock_is_counter)) return __builtin_ia32_rdtsc() >> COUNTER_SHIFT;
#endif
  return clock_ns(CLOCK_MONOTONIC_RAW);
}

/* One instant on three clocks. The raw monotonic clock is never slewed, so ticks map to it by a line. */
struct clock_reading {
  uint64_t ticks, monotonic_ns, real_ns;
};

void clock_start(void);
struct clock_reading clock_read(void);
