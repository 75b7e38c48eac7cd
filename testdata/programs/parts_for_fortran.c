/* parts.h for openmp.f90. */
#include "parts.h"

void begin_share_(void) { begin_part(); }
void end_share_(void) { end_part("share"); }
