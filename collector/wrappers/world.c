#include "world.h"

#include <pthread.h>

#include "memory.h"

/* Held while the library is asked, so that no other thread ends the session meanwhile. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_initialized;

#ifdef MPI_SESSION_NULL
/* A library may be older than its header. */
#pragma weak PMPI_Group_from_session_pset

static struct session {
  struct session *next;
  MPI_Session handle;
} *sessions;

static void add_session(const MPI_Session *handle) {
  struct session *session = allocate(sizeof *session);
  if (!session) return;
  *session = (struct session){sessions, *handle};
  sessions = session;
}

static void remove_session(const MPI_Session *handle) {
  struct session **link = &sessions;
  while (*link && (*link)->handle != *handle) link = &(*link)->next;
  struct session *session = *link;
  if (session) *link = session->next;
  free(session);
}

static bool session_group(MPI_Group *group) {
  return sessions && PMPI_Group_from_session_pset(sessions->handle, "mpi://WORLD", group) == MPI_SUCCESS;
}
#else
static const void *const sessions = NULL;
static void add_session(const void *handle) { (void)handle; }
static void remove_session(const void *handle) { (void)handle; }
static bool session_group(MPI_Group *group) { return (void)group, false; }
#endif

void world_open(const void *session) {
  pthread_mutex_lock(&lock);
  if (session) add_session(session);
  else is_initialized = true;
  pthread_mutex_unlock(&lock);
}

void world_close(const void *session) {
  pthread_mutex_lock(&lock);
  if (session) remove_session(session);
  else is_initialized = false;
  pthread_mutex_unlock(&lock);
}

bool world_is_open(void) {
  pthread_mutex_lock(&lock);
  bool is_open = is_initialized || sessions;
  pthread_mutex_unlock(&lock);
  return is_open;
}

/* The group is never kept: MPICH refuses to end a session that still has one. */
static bool world_group(MPI_Group *group) {
  return is_initialized ? PMPI_Comm_group(MPI_COMM_WORLD, group) == MPI_SUCCESS : session_group(group);
}

bool world_place(int *rank, int *size) {
  MPI_Group everyone;
  pthread_mutex_lock(&lock);
  bool is_found = world_group(&everyone);
  if (is_found) {
    PMPI_Group_rank(everyone, rank);
    PMPI_Group_size(everyone, size);
    PMPI_Group_free(&everyone);
  }
  pthread_mutex_unlock(&lock);
  return is_found;
}

void world_translate(MPI_Group group, int count, const int *ranks, int *world_ranks) {
  MPI_Group everyone;
  for (int i = 0; i < count; i++) world_ranks[i] = MPI_UNDEFINED;
  pthread_mutex_lock(&lock);
  if (world_group(&everyone)) {
    PMPI_Group_translate_ranks(group, count, ranks, everyone, world_ranks);
    PMPI_Group_free(&everyone);
  }
  pthread_mutex_unlock(&lock);
}
