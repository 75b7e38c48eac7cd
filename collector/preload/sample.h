/* A sample, before it is written. */
#pragma once

#include "openmp.h"

struct sample {
  uint64_t time;
  uint64_t cpu_ns, sleep_ns, waitcpu_ns;
  uint32_t site, frame;
  uint32_t awaited;
  struct team_sample team;
};
