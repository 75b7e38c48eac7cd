/* Nothing here communicates: a rank that runs without the collector must not leave the others hanging. */
#include "lifetime.h"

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

void mpi_started(void) {
  char job[256], library[MPI_MAX_LIBRARY_VERSION_STRING] = "";
  int level, length;
  PMPI_Query_thread(&level);
  handles_are_shared = level == MPI_THREAD_MULTIPLE;
  comms_start();
  types_start();
  requests_start();
  pvars_start();
  call_settings_changed();
  if (!world) return;
  name_job(job, sizeof job);
  PMPI_Get_library_version(library, &length);
  library[strcspn(library, ",\n")] = 0;
  for (char *tab; (tab = strchr(library, '\t'));) *tab = ' ';
  waitall_define_rank(world->rank, world->size, job, library);
  ucx_start();
  inner_pml_start();
  waitall_measure_offset();
}

void mpi_ended(struct thread **thread) {
  struct thread *self = *thread;
  uint32_t site = self->site;
  comms_stop(); /* only now, since the attributes' callbacks may have made communicators */
  call_end(thread);
  *thread = NULL;
  uint32_t outer_site = self->site;
  self->site = site; /* for samples, the rest belongs to the call too */
  waitall_mark_finalized();
  waitall_measure_offset(); /* only now, so that no other rank waits for it */
  waitall_flush();
  self->site = outer_site;
}

void mpi_aborting(struct thread *thread, struct caller caller) {
  if (!thread->calls.sequence) waitall_next_chunk(thread, &thread->calls);
  call_locate(thread, caller);
  waitall_flush();
}
