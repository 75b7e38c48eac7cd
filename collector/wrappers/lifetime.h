/* What happens when MPI starts and ends. */
#pragma once

#include "call.h"
#include "world.h"

void mpi_started(void);
/* Takes a pointer to the MPI_Session. */
void session_started(const void *session);
/* Follows world_close. Ends the call early and saves the log, since the program may leave by _exit. */
void mpi_ended(struct thread **thread);
/* MPI_Pcontrol: 0 pauses, 1 resumes, 2 flushes. The call itself is not recorded. */
void mpi_control(struct thread *thread, int level);
/* Has MPI_Abort recorded even when calls are not, so that the reader can tell it from a crash. */
void mpi_aborting(struct thread *thread, struct caller caller);
