/* Samples the library's MPI_T performance variables at MPI calls. */
#pragma once

#include <mpi.h>

#include "thread.h"

/* True from MPI_Init to MPI_Finalize, if variables were asked for and MPI_T has started. */
extern HIDDEN bool pvars_are_on;

/* Starts MPI_T. Precedes MPI_Init, and takes the thread level that the program asks for. */
void pvars_prepare(int level);
/* Follows MPI_Init. */
void pvars_start(void);
/* These sample if the interval has passed, just outside the call's measured time. */
void pvars_before_call(struct thread *thread, MPI_Comm comm);
void pvars_after_call(struct thread *thread);
/* Lets go of a communicator that is about to be freed. */
void pvars_forget(MPI_Comm comm);
/* Takes a last sample and ends MPI_T. Precedes MPI_Finalize. */
void pvars_stop(struct thread *thread);
