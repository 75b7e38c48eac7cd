/* What happens when MPI starts and ends. */
#pragma once

#include "call.h"
#include "world.h"

void mpi_started(void);
/* Takes a pointer to the MPI_Session. */
void session_started(const void *session);
/* Takes a communicator that was made from a session's group. */
void session_connected(const struct comm *comm);
/* Follows world_close, and tells whether this call stands for MPI_Finalize, in which all ranks meet. */
bool session_ends_world(void);
/* Follows world_close. Ends the call early and saves the log, since the program may leave by _exit. */
void mpi_ended(struct thread **thread);
/* MPI_Pcontrol: 0 pauses, 1 resumes, 2 flushes. The call itself is not recorded. */
void mpi_control(struct thread *thread, int level);
/* Has MPI_Abort recorded even when calls are not, so that the reader can tell it from a crash. */
void mpi_aborting(struct thread *thread, struct caller caller);
