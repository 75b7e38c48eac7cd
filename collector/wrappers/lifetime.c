/* Nothing here communicates: a rank that runs without the collector must not leave the others hanging. */
#include "lifetime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "inner.h"
#include "offset.h"
#include "pause.h"
#include "pvars.h"
#include "requests.h"
#include "ucx.h"

/* Names the launch, as far as the launcher tells; the ranks of one agree on it. */
static void name_job(char *name, size_t size) {
  static const char *const variables[] = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PMI_JOBID", "PMI_KVSNAME"};
  name[0] = 0;
  for (size_t i = 0; i < COUNT_OF(variables) && !name[0]; i++)
    if (getenv(variables[i])) snprintf(name, size, "%s", getenv(variables[i]));
}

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

void mpi_ending(void) {
  inner_pml_stop();
  comms_stop();
}

void mpi_ended(struct thread **thread) {
  struct thread *self = *thread;
  uint32_t site = self->site;
  call_end(thread);
  *thread = NULL;
  self->site = site; /* for samples, the rest belongs to the call too */
  waitall_mark_finalized();
  waitall_measure_offset(); /* only now, so that no other rank waits for it */
  waitall_flush();
  self->site = 0;
}

void mpi_aborting(struct thread *thread, struct caller caller) {
  if (!thread->calls.sequence) waitall_next_chunk(thread, &thread->calls);
  call_locate(thread, caller);
  waitall_flush();
}
