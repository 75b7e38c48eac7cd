/* Finds the wrappers that were built for an MPI library, or has collect build them. */
#pragma once

#include <limits.h>

#include "base.h"

bool wrappers_path(const char *library, char path[PATH_MAX]);
