/* Operations during a pause. Most are only tallied, but a posted receive is deferred: it waits in a
 * list, to be written if it outlasts the pause. */
#pragma once

#include "requests.h"

/* Tallies an operation, given the kind of record that it would have had. */
RARE void skip_operation(struct thread *thread, uint8_t kind, const struct operation *operation);
/* The same for one that the call both starts and completes. */
RARE void skip_whole(struct thread *thread, uint8_t kind, const struct operation *operation);
RARE void start_paused(struct thread *thread, struct request *request);
/* Ends the wait of a receive that was posted in a pause, and tells whether its start is written. */
RARE bool settle_deferred(struct thread *thread, struct request *request);
/* Writes a pause's tallies, and then its receives that are still open, in their order. */
RARE void write_backlog(struct thread *thread);
