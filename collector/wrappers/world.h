/* The job's processes. MPI_COMM_WORLD names them between MPI_Init and MPI_Finalize, and a session does while it is open. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

/* The session points to an MPI_Session, which older libraries lack, or is NULL for MPI_Init and MPI_Finalize. */
void world_open(const void *session);
void world_close(const void *session);
bool world_is_open(void);

/* Finds this process's place, and tells whether it could. */
bool world_place(int *rank, int *size);
/* Gives MPI_UNDEFINED for a process outside the world. */
void world_translate(MPI_Group group, int count, const int *ranks, int *world_ranks);
