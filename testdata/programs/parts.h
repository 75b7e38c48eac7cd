/* Times the parts of a program so that their clock samples can be checked closely. A sample weighs the
 * CPU time since the last, and may be very late on a busy machine. So each part starts and ends at one. */
#ifndef PARTS_H
#define PARTS_H

#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

/* Burns CPU time until the thread is sampled, and returns its CPU seconds since the last such call. */
__attribute__((noipa, unused)) static double await_sample(void) {
  static __thread double last;
  /* The collector hides its signal from the C library's functions. */
  uint64_t sample = 1u << (SIGURG - 1), pending = 0;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &sample, NULL, sizeof sample);
  while (!(pending & sample)) syscall(SYS_rt_sigpending, &pending, sizeof pending);
  double before = last;
  last = cpu_seconds();
  syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &sample, NULL, sizeof sample);
  return last - before;
}

/* Call before the part's function. A part that directly follows another has begun already. */
static inline void begin_part(void) { await_sample(); }

/* Call within the part's function. Prints "name,seconds". */
static inline void end_part(const char *name) { printf("%s,%f\n", name, await_sample()); }

#endif
