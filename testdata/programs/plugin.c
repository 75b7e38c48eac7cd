/* A shared library. Builds with different -DNAME have the same code at the same offsets. */
#include "program.h"

FRAME static void NAME(void) { ECHO(8); }

void plugin_entry(void) { NAME(); }
