/* Two ranks. Every blocking collective, then again in place. Arguments that MPI ignores hold
 * values that crash or abort whoever looks at them. */
#include "program.h"

#define JUNK_ARRAY unmapped
#define JUNK_COUNT (-12345)
#define JUNK_TYPE MPI_DATATYPE_NULL
#define AT_ROOT(value, junk) (rank == 0 ? (value) : (junk))

static void *volatile unmapped = (void *)8; /* volatile hides it from the compiler's warnings */
static const int ones[2] = {1, 1}, offsets[2] = {0, 1}, byte_offsets[2] = {0, sizeof(int)};
static MPI_Datatype types[2];
static int mine, got, all[2], each[2];

/* Rank r gives r + 1 to everyone, and has it in its own slot of all. */
static void reset(void) {
  mine = each[0] = each[1] = all[rank] = rank + 1;
  got = all[peer] = 0;
}

#define RUN(call, outcome)       \
  do {                           \
    reset();                     \
    CHECK(call == MPI_SUCCESS);  \
    CHECK(outcome);              \
  } while (0)
#define GATHERED (all[0] == 1 && all[1] == 2)

FRAME void rooted(void) {
  void *from = AT_ROOT(each, JUNK_ARRAY), *into = AT_ROOT(all, JUNK_ARRAY);
  const int count = AT_ROOT(1, JUNK_COUNT), *counts = AT_ROOT(ones, JUNK_ARRAY), *places = AT_ROOT(offsets, JUNK_ARRAY);
  MPI_Datatype type = AT_ROOT(MPI_INT, JUNK_TYPE);
  RUN(MPI_Bcast(&mine, 1, MPI_INT, 0, WORLD), mine == 1);
  RUN(MPI_Reduce(&mine, AT_ROOT(&got, NULL), 1, MPI_INT, MPI_SUM, 0, WORLD), rank != 0 || got == 3);
  RUN(MPI_Gather(&mine, 1, MPI_INT, into, count, type, 0, WORLD), rank != 0 || GATHERED);
  RUN(MPI_Gatherv(&mine, 1, MPI_INT, into, counts, places, type, 0, WORLD), rank != 0 || GATHERED);
  RUN(MPI_Scatter(from, count, type, &got, 1, MPI_INT, 0, WORLD), got == 1);
  RUN(MPI_Scatterv(from, counts, places, type, &got, 1, MPI_INT, 0, WORLD), got == 1);
}

FRAME void rooted_in_place(void) {
  void *from = AT_ROOT(each, JUNK_ARRAY), *into = AT_ROOT(all, JUNK_ARRAY), *own = AT_ROOT(MPI_IN_PLACE, &mine);
  const int count = AT_ROOT(1, JUNK_COUNT), *counts = AT_ROOT(ones, JUNK_ARRAY), *places = AT_ROOT(offsets, JUNK_ARRAY);
  const int own_count = AT_ROOT(JUNK_COUNT, 1);
  MPI_Datatype type = AT_ROOT(MPI_INT, JUNK_TYPE), own_type = AT_ROOT(JUNK_TYPE, MPI_INT);
  RUN(MPI_Reduce(own, AT_ROOT(&mine, NULL), 1, MPI_INT, MPI_SUM, 0, WORLD), rank != 0 || mine == 3);
  RUN(MPI_Gather(own, own_count, own_type, into, count, type, 0, WORLD), rank != 0 || GATHERED);
  RUN(MPI_Gatherv(own, own_count, own_type, into, counts, places, type, 0, WORLD), rank != 0 || GATHERED);
  RUN(MPI_Scatter(from, count, type, own, own_count, own_type, 0, WORLD), mine == 1);
  RUN(MPI_Scatterv(from, counts, places, type, own, own_count, own_type, 0, WORLD), mine == 1);
}

FRAME void symmetric(void) {
  RUN(MPI_Barrier(WORLD), got == 0);
  RUN(MPI_Allreduce(&mine, &got, 1, MPI_INT, MPI_SUM, WORLD), got == 3);
  RUN(MPI_Allgather(&mine, 1, MPI_INT, all, 1, MPI_INT, WORLD), GATHERED);
  RUN(MPI_Allgatherv(&mine, 1, MPI_INT, all, ones, offsets, MPI_INT, WORLD), GATHERED);
  RUN(MPI_Alltoall(each, 1, MPI_INT, all, 1, MPI_INT, WORLD), GATHERED);
  RUN(MPI_Alltoallv(each, ones, offsets, MPI_INT, all, ones, offsets, MPI_INT, WORLD), GATHERED);
  RUN(MPI_Alltoallw(each, ones, byte_offsets, types, all, ones, byte_offsets, types, WORLD), GATHERED);
  RUN(MPI_Reduce_scatter(each, &got, ones, MPI_INT, MPI_SUM, WORLD), got == 3);
  RUN(MPI_Reduce_scatter_block(each, &got, 1, MPI_INT, MPI_SUM, WORLD), got == 3);
  RUN(MPI_Scan(&mine, &got, 1, MPI_INT, MPI_SUM, WORLD), got == 1 + 2 * rank);
  RUN(MPI_Exscan(&mine, &got, 1, MPI_INT, MPI_SUM, WORLD), rank == 0 || got == 1);
}

FRAME void symmetric_in_place(void) {
  RUN(MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_INT, MPI_SUM, WORLD), mine == 3);
  RUN(MPI_Allgather(MPI_IN_PLACE, JUNK_COUNT, JUNK_TYPE, all, 1, MPI_INT, WORLD), GATHERED);
  RUN(MPI_Allgatherv(MPI_IN_PLACE, JUNK_COUNT, JUNK_TYPE, all, ones, offsets, MPI_INT, WORLD), GATHERED);
  RUN(MPI_Alltoall(MPI_IN_PLACE, JUNK_COUNT, JUNK_TYPE, each, 1, MPI_INT, WORLD), each[peer] == peer + 1);
  RUN(MPI_Alltoallv(MPI_IN_PLACE, JUNK_ARRAY, JUNK_ARRAY, JUNK_TYPE, each, ones, offsets, MPI_INT, WORLD), each[peer] == peer + 1);
  RUN(MPI_Alltoallw(MPI_IN_PLACE, JUNK_ARRAY, JUNK_ARRAY, JUNK_ARRAY, each, ones, byte_offsets, types, WORLD), each[peer] == peer + 1);
  RUN(MPI_Reduce_scatter(MPI_IN_PLACE, each, ones, MPI_INT, MPI_SUM, WORLD), each[0] == 3);
  RUN(MPI_Reduce_scatter_block(MPI_IN_PLACE, each, 1, MPI_INT, MPI_SUM, WORLD), each[0] == 3);
  RUN(MPI_Scan(MPI_IN_PLACE, &mine, 1, MPI_INT, MPI_SUM, WORLD), mine == 1 + 2 * rank);
  RUN(MPI_Exscan(MPI_IN_PLACE, &mine, 1, MPI_INT, MPI_SUM, WORLD), rank == 0 || mine == 1);
}

FRAME void neighbours(MPI_Comm pair) {
  const MPI_Aint origin[1] = {0};
  RUN(MPI_Neighbor_allgather(&mine, 1, MPI_INT, &got, 1, MPI_INT, pair), got == peer + 1);
  RUN(MPI_Neighbor_allgatherv(&mine, 1, MPI_INT, &got, ones, offsets, MPI_INT, pair), got == peer + 1);
  RUN(MPI_Neighbor_alltoall(&mine, 1, MPI_INT, &got, 1, MPI_INT, pair), got == peer + 1);
  RUN(MPI_Neighbor_alltoallv(&mine, ones, offsets, MPI_INT, &got, ones, offsets, MPI_INT, pair), got == peer + 1);
  RUN(MPI_Neighbor_alltoallw(&mine, ones, origin, types, &got, ones, origin, types, pair), got == peer + 1);
}

FRAME void non_blocking(void) {
  MPI_Request requests[2];
  reset();
  MPI_Ibarrier(WORLD, &requests[0]);
  MPI_Iallreduce(&mine, &got, 1, MPI_INT, MPI_SUM, WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  CHECK(got == 3);
}

int main(void) {
  MPI_Comm pair;
  start();
  types[0] = types[1] = MPI_INT;
  rooted();
  rooted_in_place();
  symmetric();
  symmetric_in_place();
  MPI_Dist_graph_create_adjacent(WORLD, 1, &peer, ones, 1, &peer, ones, MPI_INFO_NULL, 0, &pair);
  neighbours(pair);
  MPI_Comm_free(&pair);
  non_blocking();
  return MPI_Finalize();
}
