/* Numbers stacks as paths in a tree of frames, defining each new node in the log.
 * All of this needs the log's lock. */
#pragma once

#include "unwind.h"

struct team_sample;

/* Returns the innermost frame of a sample's stack. */
uint32_t frame_of(const struct walk *walk);

/* The same for a thread of an OpenMP team. Corrects whether it waits, which its stack knows best. */
uint32_t frame_in_team(const struct walk *walk, struct team_sample *team);

/* Returns the frame that stands for one of the WIRE_ADDRESS constants. */
uint32_t frame_marker(uint32_t parent, uint32_t marker);

/* Starts afresh, for the log of a forked child. */
void frames_forget(void);

/* Returns the site of an MPI function, named by a string constant, called from a stack.
 * A callback is shown directly under the caller of the MPI function that runs it.
 * The origin is the site that an OpenMP worker's stack continues, or 0. */
uint32_t site_of(const struct walk *walk, const char *function, bool is_in_callback, uint32_t origin);
