#pragma once
#include <mpi.h>

// The constant arguments make the compiler clone it.
template <class T> __attribute__((noinline)) void shared(T times, T unused) {
  for (T i = unused; i < times; i++) MPI_Barrier(MPI_COMM_WORLD);
}
