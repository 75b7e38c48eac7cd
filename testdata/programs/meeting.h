/* Orders processes without MPI calls or guessed delays, by files in the working directory. */
#ifndef MEETING_H
#define MEETING_H

#include <fcntl.h>
#include <unistd.h>

#include "program.h"

static inline void announce(const char *name) { CHECK(close(creat(name, 0600)) == 0); }

static inline void await(const char *name) {
  while (access(name, F_OK) != 0) usleep(1000);
}

#endif
