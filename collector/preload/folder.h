/* The experiment's folder of logs, which may be renamed during the run, or removed and its name taken by another. */
#pragma once

#include "base.h"

void folder_prepare(void);

/* Opens a file of the folder, wherever that is now. Returns -1 and sets errno on failure. Safe in a signal handler. */
int folder_open(const char *name, int flags);

/* Adds to a count that all processes share, the marker's size. Returns true if that made it reach the goal. */
bool folder_tally(size_t count, size_t goal);
