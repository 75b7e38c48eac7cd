/* Spends CPU time, which a busy machine does not stretch as it does elapsed time. */
#ifndef SPIN_H
#define SPIN_H

#include "parts.h"
#include "program.h"

#define FOR_CPU_SECONDS(seconds) for (double end = cpu_seconds() + (seconds); cpu_seconds() < end;)

FRAME static __attribute__((unused)) void spin(double seconds) {
  FOR_CPU_SECONDS(seconds)
    for (volatile int i = 0; i < 200000; i++) {}
}

#endif
