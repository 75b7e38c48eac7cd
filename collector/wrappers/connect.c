/* Joins the wrappers to the loaded library, if the mpi.h that they were built with is that library's. */
#include "bind.h"
#include "lifetime.h"
#include "real.h"

enum abi { ABI_OTHER, ABI_STANDARD, ABI_OPEN_MPI, ABI_MPICH };

#if defined(MPI_ABI_VERSION)
#define HEADER_ABI ABI_STANDARD
#elif defined(OPEN_MPI)
#define HEADER_ABI ABI_OPEN_MPI
#elif defined(MPICH) || defined(MPICH2)
#define HEADER_ABI ABI_MPICH
#else
#define HEADER_ABI ABI_OTHER
#endif

/* Asks only what needs no handle, and is allowed before MPI_Init. */
static enum abi abi_of(void *library, lookup *find) {
  int (*version)(int *, int *) = (int (*)(int *, int *))find(library, "PMPI_Abi_get_version");
  int major = -1, minor = -1;
  if (version && version(&major, &minor) == 0 && major > 0) return ABI_STANDARD;
  if (find(library, "ompi_mpi_comm_world")) return ABI_OPEN_MPI;
  return find(library, "MPIR_Dup_fn") ? ABI_MPICH : ABI_OTHER;
}

static const char *connect_library(void *library, lookup *find) {
  if (abi_of(library, find) != HEADER_ABI)
    return "the collector was built with another library's mpi.h; set WAITALL_MPICC to the mpicc that built the program";
  real_find(library, find);
  int has_started = 0, has_ended = 0;
  PMPI_Initialized(&has_started);
  PMPI_Finalized(&has_ended);
  if (has_started && !has_ended) {
    waitall_note("MPI calls are missing: ", "MPI_Init bypassed the collector, and other calls may have too");
    mpi_started();
  }
  return NULL;
}

EXPORTED const struct wrappers waitall_wrappers = {connect_library, call_leave};
