/* Relates this host's clock to collect's, by asking collect and never another rank. */
#pragma once

#include "base.h"

/* Writes an Offset definition if collect runs on another clock and answers within 100 ms.
 * After a silence it does not ask again. */
EXPORTED void waitall_measure_offset(void);
