/* The performance variables that the library offers, by its own index. The caller serialises all use. */
#pragma once

#include <mpi.h>

#include "base.h"

struct pvar {
  bool is_named; /* false while the library has refused every question about it */
  uint32_t id;   /* in the log; 0 if unnamed or not asked for */
  bool is_readable, is_per_comm, is_continuous;
  bool is_level;  /* says how much there is now, so it ends with its communicator */
  bool is_active; /* as of the last refresh */
  bool in_gap;
  uint32_t gaps; /* how many it has had */
  MPI_Datatype type;
};

extern struct pvar *pvars;
extern int pvar_count;

/* Defines the variables that have appeared, and finds which are active. */
void pvar_catalog_refresh(void);
/* Leaves a note for each name asked for that never appeared, or if there are no variables. */
void pvar_catalog_note_missing(void);

/* No element of a readable variable is larger. */
#define PVAR_ELEMENT_SIZE 8
/* Adds up the elements. Returns false if the type is not a number. */
bool pvar_sum(MPI_Datatype type, const void *elements, int count, double *sum);
