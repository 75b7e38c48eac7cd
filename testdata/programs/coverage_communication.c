/* Collectives, kinds of communicator and MPI 4's messages, on two ranks. Prints whether it has MPI 4's. */
#include <mpi.h>
#include <stdio.h>

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif

#define CASE __attribute__((noipa)) void

static int rank, other, data[100], result[100];

CASE immediate(void) {
  MPI_Request requests[2];
  MPI_Ibcast(data, 5, MPI_INT, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Ibarrier(MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

CASE persistent(void) {
  MPI_Request request;
  MPI_Allreduce_init(data, result, 3, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  for (int i = 0; i < 3; i++) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
}

CASE neighbours(void) {
  MPI_Comm line, graph;
  MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){0}, 0, &line);
  MPI_Neighbor_allgather(data, 2, MPI_INT, result, 2, MPI_INT, line);
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &other, (int[]){1}, 1, &other, (int[]){1}, MPI_INFO_NULL, 0,
                                 &graph);
  MPI_Neighbor_alltoall(data, 2, MPI_INT, result, 2, MPI_INT, graph);
}

/* Each side is rank 0 of its own group. */
CASE across(void) {
  MPI_Comm inter;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, other, 1, &inter);
  MPI_Sendrecv(data, 11, MPI_INT, 0, 2, result, 100, MPI_INT, 0, 2, inter, MPI_STATUS_IGNORE);
  MPI_Bcast(data, 1, MPI_INT, rank ? 0 : MPI_ROOT, inter);
  MPI_Comm_free(&inter);
}

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define HAS_MPI_4

CASE exchange(void) {
  MPI_Request request;
  MPI_Isendrecv(data, 6, MPI_INT, other, 3, result, 6, MPI_INT, other, 3, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Isendrecv_replace(data, 2, MPI_INT, other, 4, other, 4, MPI_COMM_WORLD, &request);
  MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
}

CASE partitioned(void) {
  MPI_Request requests[2];
  MPI_Psend_init(data, 4, 5, MPI_INT, other, 5, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
  MPI_Precv_init(result, 4, 5, MPI_INT, other, 5, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
  for (int i = 0; i < 2; i++) {
    MPI_Startall(2, requests);
    MPI_Pready_range(0, 3, requests[0]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);
}
#endif

#if MPI_VERSION >= 4
CASE large(void) {
  MPI_Sendrecv_c(data, 9, MPI_INT, other, 6, result, 100, MPI_INT, other, 6, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Allreduce_c(data, result, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}
#endif

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  other = 1 - rank;
  immediate();
  persistent();
  neighbours();
  across();
#ifdef HAS_MPI_4
  exchange();
  partitioned();
  puts("has partitioned");
#endif
#if MPI_VERSION >= 4
  large();
  puts("has large");
#endif
  return MPI_Finalize();
}
