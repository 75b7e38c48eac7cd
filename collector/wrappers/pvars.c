#include "pvars.h"

#include <pthread.h>
#include <string.h>

#include "call.h"
#include "memory.h"
#include "pvar_catalog.h"

/* One variable's values for one object. */
struct series {
  MPI_T_pvar_handle handle;
  void *elements; /* NULL while there is no handle */
  int count;
  bool has_value;
  uint32_t gaps; /* the variable's, when the value was written */
  double value;
};

/* What variables are bound to: a communicator or, with an id of 0, nothing. */
struct object {
  struct object *next;
  MPI_Comm comm;
  uint32_t id;
  struct series *series; /* by the variable's index */
  int count;
};

bool pvars_are_on;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Our own session leaves the program's handles and their values alone. */
static MPI_T_pvar_session session;
static bool has_session;
static struct object nothing, whole_world, *others;
static uint64_t interval_ns;
static _Atomic uint64_t due_ns;
static __thread MPI_Comm entered_comm;

static void unbind(struct series *series) {
  if (series->elements) PMPI_T_pvar_handle_free(session, &series->handle);
  free(series->elements);
  series->elements = NULL;
}

static bool bind_series(struct object *object, int index) {
  struct series *series = &object->series[index];
  if (PMPI_T_pvar_handle_alloc(session, index, object->id ? &object->comm : NULL, &series->handle, &series->count))
    return false;
  /* Open MPI's monitoring fills in a value for each rank of the world, whatever the communicator. */
  series->elements = allocate((size_t)(series->count > world->size ? series->count : world->size) * PVAR_ELEMENT_SIZE);
  if (series->elements && (pvars[index].is_continuous || !PMPI_T_pvar_start(session, series->handle))) return true;
  unbind(series);
  return false;
}

static bool read_series(struct object *object, int index, double *value) {
  struct series *series = &object->series[index];
  if (!series->elements && !bind_series(object, index)) return false;
  if (PMPI_T_pvar_read(session, series->handle, series->elements) == MPI_SUCCESS)
    return pvar_sum(pvars[index].type, series->elements, series->count, value);
  /* The handle may have died with its variable. One that we started is kept, as a new one would count from zero. */
  if (pvars[index].is_continuous) unbind(series);
  return false;
}

static void write_gap(struct thread *thread, struct pvar *pvar) {
  if (pvar->in_gap) return;
  pvar->in_gap = true;
  pvar->gaps++;
  thread->calls.at = put(put(call_operation(thread), WIRE_INACTIVE), pvar->id);
}

static void write_reading(struct thread *thread, struct object *object, int index, double value) {
  struct pvar *pvar = &pvars[index];
  struct series *series = &object->series[index];
  if (series->has_value && series->gaps == pvar->gaps && series->value == value) return;
  series->has_value = true;
  series->gaps = pvar->gaps;
  series->value = value;
  pvar->in_gap = false;
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  uint8_t *at = put(put(put(call_operation(thread), WIRE_READING), pvar->id), object->id);
  thread->calls.at = put(put(at, (uint32_t)bits), bits >> 32);
}

static void sample_object(struct thread *thread, struct object *object) {
  if (object->count < pvar_count) {
    struct series *grown = allocate((size_t)pvar_count * sizeof *grown);
    if (!grown) return;
    if (object->series) memcpy(grown, object->series, (size_t)object->count * sizeof *grown);
    free(object->series);
    object->series = grown;
    object->count = pvar_count;
  }
  for (int i = 0; i < pvar_count; i++) {
    struct pvar *pvar = &pvars[i];
    if (!pvar->id || pvar->is_per_comm != (object->id != 0)) continue;
    double value;
    if (pvar->is_active && !pvar->is_readable) continue;
    if (pvar->is_active && read_series(object, i, &value)) write_reading(thread, object, i, value);
    /* A variable need not apply to every communicator. */
    else if (object == &nothing || object == &whole_world) write_gap(thread, pvar);
  }
}

static void release(struct object *object) {
  for (int i = 0; i < object->count; i++) unbind(&object->series[i]);
  free(object->series);
}

/* Adds a communicator to those that are sampled. */
static void watch(MPI_Comm handle) {
  if (handle == MPI_COMM_WORLD) return;
  for (struct object *object = others; object; object = object->next)
    if (object->comm == handle) return;
  struct comm *comm = comm_find(handle);
  /* Open MPI walks an intercommunicator's remote peers up to the local size, past their end. */
  struct object *object = comm && !comm->is_inter ? allocate(sizeof *object) : NULL;
  if (!object) return;
  *object = (struct object){.next = others, .comm = handle, .id = comm->id};
  others = object;
}

/* Reports add the communicators up, so all are read together: a stale value would make a false peak. */
static void sample(struct thread *thread) {
  pvar_catalog_refresh();
  sample_object(thread, &nothing);
  sample_object(thread, &whole_world);
  for (struct object *object = others; object; object = object->next) sample_object(thread, object);
}

static void end_levels(struct thread *thread, struct object *object) {
  for (int i = 0; i < object->count; i++)
    if (pvars[i].is_level && !pvars[i].in_gap && object->series[i].has_value) write_reading(thread, object, i, 0);
}

/* A thread that finds another sampling does not wait. A call with no site is not being recorded. */
static void sample_if_due(struct thread *thread, bool is_comm_alive) {
  if (!thread->site) return;
  uint64_t now = clock_ns(CLOCK_MONOTONIC);
  if (now < due_ns || pthread_mutex_trylock(&lock)) return;
  if (has_session && now >= due_ns) {
    due_ns = now + interval_ns;
    if (thread->comm_id && is_comm_alive) watch(entered_comm);
    sample(thread);
  }
  pthread_mutex_unlock(&lock);
}

void pvars_before_call(struct thread *thread, MPI_Comm comm) {
  entered_comm = comm;
  sample_if_due(thread, true);
}

/* Another thread may have freed the communicator during the call. */
void pvars_after_call(struct thread *thread) { sample_if_due(thread, !handles_are_shared); }

void pvars_prepare(int level) {
  if (has_session || !waitall_setting("pvars", 0)) return;
#ifndef OPEN_MPI
  /* MPICH keeps one level for all users of MPI_T, so ours must not lower the program's. Open MPI always
   * locks MPI_T, and takes this level for that of MPI itself. */
  level = MPI_THREAD_MULTIPLE;
#endif
  int provided;
  if (PMPI_T_init_thread(level, &provided) == MPI_SUCCESS) {
    has_session = PMPI_T_pvar_session_create(&session) == MPI_SUCCESS;
    if (!has_session) PMPI_T_finalize();
  }
  /* Some variables give their names only until MPI_Init drops their component. */
  if (has_session) pvar_catalog_refresh();
  else waitall_note("performance variables are missing: ", "the library's MPI_T interface did not start");
}

void pvars_start(void) {
  if (!has_session || !world) return;
  interval_ns = waitall_setting("pvar_interval_ns", 0);
  whole_world = (struct object){.comm = MPI_COMM_WORLD, .id = world->id};
  pvars_are_on = true;
}

void pvars_forget(MPI_Comm comm) {
  if (!pvars_are_on) return;
  pthread_mutex_lock(&lock);
  struct object **link = &others;
  while (*link && (*link)->comm != comm) link = &(*link)->next;
  struct object *object = *link;
  if (object) {
    *link = object->next;
    if (waitall_self) end_levels(waitall_self, object);
    release(object);
    free(object);
  }
  pthread_mutex_unlock(&lock);
}

void pvars_stop(struct thread *thread) {
  if (!pvars_are_on) return;
  pthread_mutex_lock(&lock);
  if (thread->site) sample(thread);
  for (struct object *object; (object = others); free(object)) {
    others = object->next;
    release(object);
  }
  pvar_catalog_note_missing();
  pvars_are_on = has_session = false;
  release(&nothing);
  release(&whole_world);
  PMPI_T_pvar_session_free(&session);
  PMPI_T_finalize();
  pthread_mutex_unlock(&lock);
}
