/* Three ranks give bytes to collectives, in place and on an intercommunicator of {0, 1} and {2}. */
#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
#if MPI_VERSION < 4
#define MPI_Bcast_init MPIX_Bcast_init
#endif

#define CASE __attribute__((noipa)) static void

static char in[64], out[64];
static const int counts[] = {1, 2, 4}, places[] = {0, 8, 16};
static int rank;
static MPI_Comm inter;

CASE scatterv_in_place(void) {
  MPI_Scatterv(out, counts, places, MPI_BYTE, rank == 1 ? MPI_IN_PLACE : in, rank == 1 ? 0 : counts[rank], MPI_BYTE, 1, MPI_COMM_WORLD);
}

CASE gather_in_place(void) { MPI_Gather(rank ? out : MPI_IN_PLACE, rank ? 5 : 0, MPI_BYTE, in, 5, MPI_BYTE, 0, MPI_COMM_WORLD); }
CASE alltoall_in_place(void) { MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 2, MPI_BYTE, MPI_COMM_WORLD); }

CASE started(void) {
  MPI_Request request;
  MPI_Ibcast(in, 11, MPI_BYTE, 2, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

CASE persistent(void) {
  MPI_Request request;
  MPI_Bcast_init(in, 7, MPI_BYTE, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  for (int i = 0; i < 2; i++) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
}

static int first_is_root(void) { return rank == 0 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 0; }

CASE inter_bcast(void) { MPI_Bcast(in, 13, MPI_BYTE, first_is_root(), inter); }
CASE inter_gather(void) { MPI_Gather(out, 3, MPI_BYTE, in, 3, MPI_BYTE, first_is_root(), inter); }
CASE inter_scatter(void) { MPI_Scatter(out, 5, MPI_BYTE, in, 5, MPI_BYTE, rank == 2 ? MPI_ROOT : 0, inter); }
CASE inter_alltoall(void) { MPI_Alltoall(out, 6, MPI_BYTE, in, 6, MPI_BYTE, inter); }

int main(int argc, char **argv) {
  MPI_Comm side;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &side);
  MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 0, &inter);
  scatterv_in_place();
  gather_in_place();
  alltoall_in_place();
  started();
  persistent();
  inter_bcast();
  inter_gather();
  inter_scatter();
  inter_alltoall();
  MPI_Finalize();
  return 0;
}
