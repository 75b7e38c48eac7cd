/* Tallies what passes during a pause. Messages pair by their order, so later ones can be matched only
 * if the analysis knows how many went before. */
#pragma once

#include "call.h"

/* The peer and tag are as records have them. */
void skip(struct thread *thread, uint8_t what, uint32_t comm, uint32_t peer, uint32_t tag);
/* Writes the thread's tallies as operations of the current call. */
void write_skipped(struct thread *thread);
