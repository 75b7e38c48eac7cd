#include <mpi.h>

#include "routes.h"

KEEP int exported(int *v) { return BCAST(v); }
KEEP int in_library(int *v) { return exported(v + 1); }
