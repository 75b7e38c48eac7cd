/* Another tool's preloaded wrappers, which pass calls on in each of the two usual ways. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

int MPI_Barrier(MPI_Comm comm) {
  puts("through PMPI");
  return PMPI_Barrier(comm);
}

int MPI_Sendrecv(const void *out, int out_count, MPI_Datatype out_type, int to, int out_tag, void *in, int in_count,
                 MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm, MPI_Status *status) {
  __typeof__(MPI_Sendrecv) *next = dlsym(RTLD_NEXT, "MPI_Sendrecv");
  puts("through the next");
  return next(out, out_count, out_type, to, out_tag, in, in_count, in_type, from, in_tag, comm, status);
}
