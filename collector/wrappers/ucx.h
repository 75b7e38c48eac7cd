/* The messages inside MPICH's blocking collectives, as far as they reach UCX. */
#pragma once

#include "call.h"

extern bool ucx_is_watched;

/* With --inside, on any library but Open MPI, starts watching or says why it cannot. */
void ucx_start(void);
/* Writes the messages of the blocking collective that the thread has just run. */
void ucx_write_messages(struct thread *thread, bool moves_data);
