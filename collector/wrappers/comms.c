#include "comms.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "memory.h"
#include "thread.h"
#include "world.h"

#define WORLD_KEY 1

struct handles comms;
_Atomic uint64_t comm_changes;
struct comm *world;

/* Adds a rank to the last run if it continues it. The list has room for a run a rank. */
static void append_rank(struct rank_list *list, int rank) {
  if (list->count > 0) {
    struct rank_run *run = &list->runs[list->count - 1];
    if (run->count == 1 && run->first >= 0 && rank >= 0) run->stride = rank - run->first;
    if (rank < 0 ? run->first < 0 : run->first >= 0 && rank == run->first + run->stride * run->count) {
      run->count++;
      return;
    }
  }
  list->runs[list->count++] = (struct rank_run){rank, 0, 1};
}

static struct rank_list copy_of(struct rank_list list) {
  struct rank_run *runs = list.count ? allocate(list.count * sizeof *runs) : NULL;
  return (struct rank_list){runs ? memcpy(runs, list.runs, list.count * sizeof *runs) : NULL, runs ? list.count : 0};
}

static struct rank_list members_of(int (*group_of)(MPI_Comm, MPI_Group *), MPI_Comm handle, int size) {
  MPI_Group group;
  int *ranks = allocate(2 * (size_t)size * sizeof *ranks);
  struct rank_list list = {allocate((size_t)size * sizeof *list.runs), 0};
  if (ranks && list.runs && group_of(handle, &group) == MPI_SUCCESS) {
    for (int i = 0; i < size; i++) ranks[i] = i;
    world_translate(group, size, ranks, ranks + size);
    PMPI_Group_free(&group);
    for (int i = 0; i < size; i++) append_rank(&list, ranks[size + i] == MPI_UNDEFINED ? -1 : ranks[size + i]);
  }
  struct rank_list members = copy_of(list);
  free(list.runs);
  free(ranks);
  return members;
}

static uint64_t hash_of(struct rank_list list) {
  uint64_t hash = 0;
  for (size_t i = 0; i < list.count; i++)
    hash = hash_mix(hash_mix(hash_mix(hash + 1, (uint64_t)list.runs[i].first), (uint64_t)list.runs[i].stride),
                    (uint64_t)list.runs[i].count);
  return hash;
}

/* A sum, since the two sides of an intercommunicator see its groups swapped. */
static uint64_t hash_members(const struct comm *comm) { return hash_of(comm->local) + hash_of(comm->remote); }

static struct comm *describe(MPI_Comm handle) {
  int is_inter = 0;
  struct comm *comm = allocate(sizeof *comm);
  if (!comm) return NULL;
  PMPI_Comm_test_inter(handle, &is_inter);
  PMPI_Comm_rank(handle, &comm->rank);
  PMPI_Comm_size(handle, &comm->size);
  comm->is_inter = is_inter;
  comm->local = members_of(PMPI_Comm_group, handle, comm->size);
  if (is_inter) {
    PMPI_Comm_remote_size(handle, &comm->remote_size);
    comm->remote = members_of(PMPI_Comm_remote_group, handle, comm->remote_size);
  }
  return comm;
}

static uint32_t current_site(void) { return waitall_self ? waitall_self->site : 0; }

static struct comm *define(struct comm *comm, MPI_Comm handle, uint64_t key, uint32_t creator) {
  comm->key = key;
  comm->id = waitall_define_comm(key, comm->local, comm->remote, WIRE_COMM_PLAIN, creator);
  comm->entry = (struct entry){.handle = (uintptr_t)handle, .created = clock_ticks()};
  handles_add(&comms, &comm->entry);
  comm_changes++;
  return comm;
}

void comms_start(int rank, int size) {
  struct comm *comm = allocate(sizeof *comm);
  if (!comm) return;
  *comm = (struct comm){.rank = rank, .size = size, .local = copy_of((struct rank_list){&(struct rank_run){0, 1, size}, 1})};
  world = define(comm, MPI_COMM_WORLD, WORLD_KEY, 0);
}

static struct comm *discover(MPI_Comm handle, const char *tag, uint32_t creator) {
  static atomic_flag noted = ATOMIC_FLAG_INIT;
  if (handle == MPI_COMM_NULL) return NULL;
  if (!world || !world_is_open()) {
    if (!atomic_flag_test_and_set(&noted)) waitall_note("messages are missing: ", "the start of MPI was not seen");
    return NULL;
  }
  struct comm *comm = describe(handle);
  if (!comm) return NULL;
  uint64_t hash = hash_mix(hash_members(comm), hash_text(tag));
  return define(comm, handle, hash_mix(hash, count_before(hash)), creator);
}

struct comm *comm_discover(MPI_Comm handle, const char *tag) { return discover(handle, tag, current_site()); }

struct comm *comm_find_or_discover(MPI_Comm handle) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  struct comm *comm = comm_find(handle);
  if (!comm) comm = discover(handle, "", 0);
  pthread_mutex_unlock(&lock);
  return comm;
}

static uint64_t next_child(struct comm *parent) { return hash_mix(hash_mix(0, parent->key), ++parent->children); }

struct comm *comm_derive(struct comm *parent, MPI_Comm handle) {
  if (!parent) return NULL;
  uint64_t key = next_child(parent);
  struct comm *comm = handle == MPI_COMM_NULL ? NULL : describe(handle);
  return comm ? define(comm, handle, hash_mix(key, hash_members(comm)), current_site()) : NULL;
}

void comm_duplicate(struct comm *parent, MPI_Comm handle) {
  struct comm *comm = parent ? allocate(sizeof *comm) : NULL;
  if (!comm) return;
  *comm = *parent;
  comm->children = 0;
  comm->neighbours = NULL;
  comm->has_neighbours_defined = false;
  comm->local = copy_of(parent->local);
  comm->remote = copy_of(parent->remote);
  define(comm, handle, next_child(parent), current_site());
}

uint32_t comm_child_id(struct comm *comm, uint8_t kind) {
  return waitall_define_comm(next_child(comm), comm->local, comm->remote, kind, current_site());
}

void comm_name(MPI_Comm handle, const char *name) {
  const struct comm *comm = handle == MPI_COMM_SELF ? comm_find_or_discover(handle) : comm_find(handle);
  if (comm) waitall_define_name(comm->id, name);
}

void comm_forget(MPI_Comm handle, uint64_t time) {
  struct comm *comm = (struct comm *)handles_take(&comms, (uintptr_t)handle, time);
  if (!comm) return;
  comm_changes++;
  free(comm->local.runs);
  free(comm->remote.runs);
  free(comm->neighbours);
  free(comm);
}
