#include "pvar_catalog.h"

#include <string.h>

#include "definitions.h"
#include "environment.h"
#include "memory.h"

#define NAME_SIZE 256
#define DESCRIPTION_SIZE 2048

struct pvar *pvars;
int pvar_count;

/* The names asked for; none stands for all. */
static struct choice {
  struct choice *next;
  bool is_found;
  char name[];
} *choices;

static void read_choices(void) {
  struct choice **link = &choices;
  for (const char *at = waitall_getenv("WAITALL_PVARS"); at && *(at += strspn(at, ","));) {
    size_t length = strcspn(at, ",");
    if (!(*link = allocate(sizeof **link + length + 1))) return;
    memcpy((*link)->name, at, length);
    link = &(*link)->next;
    at += length;
  }
}

static bool choose(const char *name) {
  bool is_chosen = !choices;
  for (struct choice *choice = choices; choice; choice = choice->next)
    if (strcmp(choice->name, name) == 0) is_chosen = choice->is_found = true;
  return is_chosen;
}

static const char *class_name(int class) {
  switch (class) {
    case MPI_T_PVAR_CLASS_COUNTER: return "counter";
    case MPI_T_PVAR_CLASS_LEVEL: return "level";
    case MPI_T_PVAR_CLASS_SIZE: return "size";
    case MPI_T_PVAR_CLASS_PERCENTAGE: return "percentage";
    case MPI_T_PVAR_CLASS_HIGHWATERMARK: return "highwatermark";
    case MPI_T_PVAR_CLASS_LOWWATERMARK: return "lowwatermark";
    case MPI_T_PVAR_CLASS_STATE: return "state";
    case MPI_T_PVAR_CLASS_AGGREGATE: return "aggregate";
    case MPI_T_PVAR_CLASS_TIMER: return "timer";
    default: return "generic";
  }
}

static bool element_at(MPI_Datatype type, const void *elements, int i, double *value) {
  if (type == MPI_INT) *value = ((const int *)elements)[i];
  else if (type == MPI_UNSIGNED || type == MPI_UINT32_T) *value = ((const unsigned *)elements)[i];
  else if (type == MPI_UNSIGNED_LONG) *value = (double)((const unsigned long *)elements)[i];
  else if (type == MPI_UNSIGNED_LONG_LONG || type == MPI_UINT64_T) *value = (double)((const uint64_t *)elements)[i];
  else if (type == MPI_COUNT || type == MPI_INT64_T) *value = (double)((const int64_t *)elements)[i];
  else if (type == MPI_DOUBLE) *value = ((const double *)elements)[i];
  else return false;
  return true;
}

bool pvar_sum(MPI_Datatype type, const void *elements, int count, double *sum) {
  *sum = 0;
  for (int i = 0; i < count; i++) {
    double value;
    if (!element_at(type, elements, i, &value)) return false;
    *sum += value;
  }
  return true;
}

static bool is_number(MPI_Datatype type) {
  static const union {
    int64_t integer;
    double real;
  } zero;
  double sum;
  return pvar_sum(type, &zero, 1, &sum);
}

/* Open MPI lists these even when it does not use PSM2, and then crashes on making a handle. */
static bool is_hazardous(const char *name) { return strncmp(name, "mtl_psm2_", strlen("mtl_psm2_")) == 0; }

/* A refusal, with whatever code, only means that the variable is inactive for now. */
static void refresh(struct pvar *pvar, int index) {
  char name[NAME_SIZE], description[DESCRIPTION_SIZE];
  int name_size = sizeof name, description_size = sizeof description;
  int verbosity, class, bind, is_readonly, is_continuous, is_atomic;
  MPI_Datatype type;
  MPI_T_enum enumeration;
  name[0] = description[0] = 0;
  pvar->is_active = PMPI_T_pvar_get_info(index, name, &name_size, &verbosity, &class, &type, &enumeration, description,
                                         &description_size, &bind, &is_readonly, &is_continuous, &is_atomic) == MPI_SUCCESS;
  if (!pvar->is_active || pvar->is_named) return;
  pvar->is_named = true;
  if (!choose(name)) return;
  pvar->id = waitall_define_variable(index, name, class_name(class), description);
  pvar->type = type;
  pvar->is_continuous = is_continuous;
  pvar->is_level = class == MPI_T_PVAR_CLASS_LEVEL || class == MPI_T_PVAR_CLASS_SIZE;
  pvar->is_per_comm = bind == MPI_T_BIND_MPI_COMM;
  pvar->is_readable = (pvar->is_per_comm || bind == MPI_T_BIND_NO_OBJECT) && is_number(type) && !is_hazardous(name);
  if (choices && !pvar->is_readable) waitall_note("this performance variable cannot be sampled: ", name);
}

void pvar_catalog_refresh(void) {
  int count;
  if (!choices) read_choices();
  if (PMPI_T_pvar_get_num(&count) == MPI_SUCCESS && count > pvar_count) {
    struct pvar *grown = allocate((size_t)count * sizeof *grown);
    if (!grown) return;
    if (pvars) memcpy(grown, pvars, (size_t)pvar_count * sizeof *grown);
    free(pvars);
    pvars = grown;
    pvar_count = count;
  }
  for (int i = 0; i < pvar_count; i++)
    if (pvars[i].id || !pvars[i].is_named) refresh(&pvars[i], i);
}

void pvar_catalog_note_missing(void) {
  if (pvar_count == 0) waitall_note("this MPI library offers no performance variables", "");
  for (const struct choice *choice = choices; choice; choice = choice->next)
    if (!choice->is_found) waitall_note("this MPI library has no performance variable named ", choice->name);
}
