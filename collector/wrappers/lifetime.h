/* What happens when MPI starts and ends. */
#pragma once

#include "call.h"

void mpi_started(void);
void mpi_ending(void);
