#pragma once

#ifdef __clang__
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif
#define BCAST(v) MPI_Bcast(v, 1, MPI_INT, 0, MPI_COMM_WORLD)

int direct(int *v), other_file(int *v), in_library(int *v);
