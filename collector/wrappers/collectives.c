#include "collectives.h"

#include <string.h>

#include "memory.h"
#include "ucx.h"

/* A communicator's topology, in the order of a call's arguments. Any of the ranks may be MPI_PROC_NULL. */
struct neighbours {
  int in, out;
  int ranks[]; /* the sources, then the destinations */
};

static struct neighbours *ask_neighbours(MPI_Comm handle, int rank) {
  int topology = MPI_UNDEFINED, in = 0, out = 0, weighted;
  PMPI_Topo_test(handle, &topology);
  if (topology == MPI_CART) PMPI_Cartdim_get(handle, &in);
  else if (topology == MPI_GRAPH) PMPI_Graph_neighbors_count(handle, rank, &in);
  else if (topology == MPI_DIST_GRAPH) PMPI_Dist_graph_neighbors_count(handle, &in, &out, &weighted);
  if (topology == MPI_CART) in *= 2;
  if (topology != MPI_DIST_GRAPH) out = in;
  /* Twice the room, for the weights. */
  struct neighbours *found = allocate(sizeof *found + (2 * ((size_t)in + (size_t)out) + 1) * sizeof(int));
  if (!found) return NULL;
  found->in = in;
  found->out = out;
  int *sources = found->ranks, *destinations = sources + in, *weights = destinations + out;
  if (topology == MPI_CART)
    for (int i = 0; i < in; i += 2) PMPI_Cart_shift(handle, i / 2, 1, &sources[i], &sources[i + 1]);
  else if (topology == MPI_GRAPH) PMPI_Graph_neighbors(handle, rank, in, sources);
  if (topology == MPI_DIST_GRAPH) PMPI_Dist_graph_neighbors(handle, in, sources, weights, out, destinations, weights + in);
  else memcpy(destinations, sources, (size_t)in * sizeof *sources);
  return found;
}

static const struct neighbours *neighbours_of(struct comm *comm) {
  static const struct neighbours none;
  if (!comm->neighbours) comm->neighbours = ask_neighbours((MPI_Comm)comm->entry.handle, comm->rank);
  return comm->neighbours ? comm->neighbours : &none;
}

/* Ranks may start persistent collectives in different orders, so each is a series of its own. */
static uint32_t identity(struct comm *comm, enum manner manner, uint32_t pattern) {
  uint32_t id = manner == PERSISTENT ? comm_child_id(comm, WIRE_COMM_PERSISTENT) : comm->id;
  if (pattern == WIRE_PATTERN_NEIGHBOURS && (manner == PERSISTENT || !comm->has_neighbours_defined)) {
    const struct neighbours *neighbours = neighbours_of(comm);
    waitall_define_neighbours(id, neighbours->ranks, neighbours->in);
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

void note_payload(struct thread *thread, enum manner manner, uint64_t bytes, const MPI_Request *request) {
  if (manner == PERSISTENT) keep_payload(*request, bytes);
  else write_payload(thread, bytes);
}

int destination_count(struct comm *comm) {
  const struct neighbours *neighbours = neighbours_of(comm);
  int count = 0;
  for (int i = 0; i < neighbours->out; i++) count += neighbours->ranks[neighbours->in + i] != MPI_PROC_NULL;
  return count;
}

uint64_t sum_neighbour_bytes(struct comm *comm, const void *counts, size_t count_size, const MPI_Datatype *types, int type_stride) {
  const struct neighbours *neighbours = neighbours_of(comm);
  uint64_t bytes = 0;
  for (int i = 0; i < neighbours->out; i++)
    if (neighbours->ranks[neighbours->in + i] != MPI_PROC_NULL)
      bytes += sum_bytes(1, (const char *)counts + (size_t)i * count_size, count_size, types + i * type_stride, 0);
  return bytes;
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
