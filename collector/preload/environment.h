/* The environment as it was when the collector was loaded. A program may clear or overwrite its own. */
#pragma once

#include "base.h"

char *const *first_environment(void);
/* Returns NULL for a variable that was not set. */
EXPORTED const char *waitall_getenv(const char *name);
