#include "clock.h"

#include <string.h>

#include "system.h"

bool waitall_clock_is_counter;

/* The kernel keeps time by the time-stamp counter only if it is invariant and in step on all cores. */
void clock_start(void) {
#if defined(__x86_64__) && !defined(WAITALL_PORTABLE)
  char source[32];
  system_read_line("/sys/devices/system/clocksource/clocksource0/current_clocksource", source, sizeof source);
  waitall_clock_is_counter = strcmp(source, "tsc") == 0;
#endif
}

/* Keeps the quickest of a few tries, since an interruption would set the clocks apart. */
struct clock_reading clock_read(void) {
  struct clock_reading best = {0};
  uint64_t shortest = UINT64_MAX;
  for (int attempt = 0; attempt < 4; attempt++) {
    uint64_t before = clock_ticks();
    uint64_t monotonic_ns = clock_ns(CLOCK_MONOTONIC_RAW);
    uint64_t after = clock_ticks();
    uint64_t real_ns = clock_ns(CLOCK_REALTIME);
    uint64_t taken = clock_ticks() - before;
    if (taken >= shortest) continue;
    shortest = taken;
    best = (struct clock_reading){before + (after - before) / 2, monotonic_ns, real_ns};
  }
  if (!waitall_clock_is_counter) best.ticks = best.monotonic_ns;
  return best;
}
