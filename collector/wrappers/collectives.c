#include "collectives.h"

#include "memory.h"
#include "ucx.h"

/* Defines, under this identity, the ranks from which a neighbourhood collective receives. */
static void define_neighbours(const struct comm *comm, uint32_t id) {
  MPI_Comm handle = (MPI_Comm)comm->entry.handle;
  int topology = MPI_UNDEFINED, out = out_degree(handle), in = out, weighted, count = 0;
  PMPI_Topo_test(handle, &topology);
  if (topology == MPI_DIST_GRAPH) PMPI_Dist_graph_neighbors_count(handle, &in, &out, &weighted);
  /* The sources, then room for their weights, the destinations and theirs. */
  int *sources = allocate((2 * ((size_t)in + (size_t)out) + 1) * sizeof *sources);
  if (!sources) return;
  if (topology == MPI_CART)
    for (int i = 0; i < in; i += 2) PMPI_Cart_shift(handle, i / 2, 1, &sources[i], &sources[i + 1]);
  else if (topology == MPI_GRAPH) PMPI_Graph_neighbors(handle, comm->rank, in, sources);
  else if (topology == MPI_DIST_GRAPH)
    PMPI_Dist_graph_neighbors(handle, in, sources, sources + in, out, sources + 2 * in, sources + 2 * in + out);
  for (int i = 0; i < in; i++)
    if (sources[i] != MPI_PROC_NULL) sources[count++] = sources[i];
  waitall_define_neighbours(id, sources, count);
  free(sources);
}

/* Ranks may start persistent collectives in different orders, so each is a series of its own. */
static uint32_t identity(struct comm *comm, enum manner manner, uint32_t pattern) {
  uint32_t id = manner == PERSISTENT ? comm_child_id(comm) : comm->id;
  if (pattern == WIRE_PATTERN_NEIGHBOURS && (manner == PERSISTENT || !comm->has_neighbours_defined)) {
    define_neighbours(comm, id);
    if (manner != PERSISTENT) comm->has_neighbours_defined = true;
  }
  return id;
}

void note_collective(struct thread *thread, enum manner manner, uint32_t pattern, int root, uint64_t bytes,
                     const MPI_Request *request) {
  struct comm *comm = thread->comm;
  if (!comm) return;
  if (comm->is_inter && root == MPI_PROC_NULL) pattern = WIRE_PATTERN_BYSTANDER;
  if (comm->is_inter && root == MPI_ROOT)
    pattern = pattern == WIRE_PATTERN_ROOT_TO_ALL ? WIRE_PATTERN_INTER_ROOT_SENDS : WIRE_PATTERN_INTER_ROOT_RECEIVES;
  uint32_t id = identity(comm, manner, pattern);
  struct operation collective = {
      .kind = WIRE_START_COLLECTIVE, .comm = id, .pattern = pattern, .root = plus_one(root), .bytes = bytes};
  if (manner == PERSISTENT) note_persistent(thread, &collective, *request);
  else if (manner == BLOCKING || *request == finished_request) note_whole(thread, WIRE_COLLECTIVE, &collective);
  else note_started(thread, &collective, (uintptr_t)*request);
  if (LIKELY(!(inner_is_on | ucx_is_watched))) return;
  if (ucx_is_watched && manner == BLOCKING) ucx_write_messages(thread, bytes > 0);
  if (!inner_is_on) return;
  if (manner == PERSISTENT) inner_incomplete("the messages of persistent collectives are not followed");
  else inner_claim(thread, bytes > 0 && pattern != WIRE_PATTERN_NEIGHBOURS && pattern != WIRE_PATTERN_BYSTANDER, request);
}

int out_degree(MPI_Comm comm) {
  int topology = MPI_UNDEFINED, degree = 0, unused;
  PMPI_Topo_test(comm, &topology);
  if (topology == MPI_CART) {
    PMPI_Cartdim_get(comm, &degree);
    degree *= 2;
  } else if (topology == MPI_GRAPH) {
    int rank;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Graph_neighbors_count(comm, rank, &degree);
  } else if (topology == MPI_DIST_GRAPH) {
    PMPI_Dist_graph_neighbors_count(comm, &unused, &degree, &unused);
  }
  return degree;
}

uint64_t sum_bytes(int length, const void *counts, size_t count_size, const MPI_Datatype *types, int type_stride) {
  uint64_t bytes = 0;
  MPI_Count total = 0;
  for (int i = 0; i < length; i++) {
    MPI_Count count = count_size == sizeof(int) ? ((const int *)counts)[i] : ((const MPI_Count *)counts)[i];
    if (type_stride) bytes += bytes_of(count, types[i]);
    else total += count;
  }
  return type_stride ? bytes : bytes_of(total, *types);
}
