/* The processes on this host from which this one descends. Many leave no log and some are gone, so the list is
 * handed down: in memory by fork, and in WAITALL_SETTINGS by exec. */
#pragma once

#include "base.h"

#define MOST_ANCESTORS 16

struct ancestors {
  size_t count;
  uint32_t pids[MOST_ANCESTORS]; /* nearest first */
};

extern struct ancestors ancestors;

void ancestors_start(const char *settings);
/* In a forked child. */
void ancestors_add(uint32_t parent);
