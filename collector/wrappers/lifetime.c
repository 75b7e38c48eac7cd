/* Nothing here communicates: a rank that runs without the collector must not leave the others hanging. */
#include "lifetime.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "inner.h"
#include "job.h"
#include "offset.h"
#include "pause.h"
#include "pvars.h"
#include "requests.h"
#include "ucx.h"

void mpi_control(struct thread *thread, int level) {
  thread->site = 0;
  if (level == 0 || level == 1) waitall_set_paused(level == 0);
  if (level == 2) waitall_flush();
}

/* Keeps the starts and ends of several threads' sessions in one order. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_marked_finalized;
/* The end of MPI is a collective of the world, which MPI_Finalize records if there is one. Sessions end
 * together only where a communicator has connected them. */
static atomic_bool expects_finalize, is_world_connected;

static void join_job(void) {
  char job[256], library[MPI_MAX_LIBRARY_VERSION_STRING] = "";
  int rank, size, length;
  if (!world_place(&rank, &size)) return;
  comms_start(rank, size);
  types_start();
  name_job(job, sizeof job);
  PMPI_Get_library_version(library, &length);
  library[strcspn(library, ",\n")] = 0;
  for (char *tab; (tab = strchr(library, '\t'));) *tab = ' ';
  waitall_define_rank(rank, size, job, library);
  ucx_start();
  waitall_measure_offset();
}

static void start(const void *session) {
  pthread_mutex_lock(&lock);
  world_open(session);
  if (!world) join_job();
  if (is_marked_finalized) waitall_mark(WIRE_MARK_RESTARTED);
  is_marked_finalized = false;
  pthread_mutex_unlock(&lock);
}

void mpi_started(void) {
  int level;
  PMPI_Query_thread(&level);
  if (level == MPI_THREAD_MULTIPLE) handles_are_shared = true;
  expects_finalize = true;
  start(NULL);
  requests_start(MPI_COMM_SELF);
  pvars_start();
  call_settings_changed();
  if (world) inner_pml_start();
}

void session_started(const void *session) {
  handles_are_shared = true; /* whatever its level, another session may be used beside it */
  start(session);
}

void session_connected(const struct comm *comm) {
  if (comm && world && comm->size == world->size) is_world_connected = true;
}

bool session_ends_world(void) { return !expects_finalize && !world_is_open() && atomic_exchange(&is_world_connected, false); }

void mpi_ended(struct thread **thread) {
  struct thread *self = *thread;
  uint32_t site = self->site;
  call_end(thread);
  *thread = NULL;
  uint32_t outer_site = self->site;
  self->site = site; /* for samples, the rest belongs to the call too */
  pthread_mutex_lock(&lock);
  is_marked_finalized = !world_is_open();
  if (is_marked_finalized) waitall_mark(WIRE_MARK_FINALIZED);
  waitall_measure_offset(); /* only now, so that no other rank waits for it */
  pthread_mutex_unlock(&lock);
  waitall_flush();
  self->site = outer_site;
}

void mpi_aborting(struct thread *thread, struct caller caller) {
  if (!thread->calls.sequence) waitall_next_chunk(thread, &thread->calls);
  call_locate(thread, caller);
  waitall_flush();
}
