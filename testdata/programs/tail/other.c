#include "routes.h"

/* Shares its name with a function of main.c. */
KEEP static int second(int *v) { return direct(v + 3); }
KEEP int other_file(int *v) { return second(v + 1); }
