/* The sizes of datatypes. Those of the commonest predefined ones are kept, since their handles are never reused. */
#pragma once

#include <mpi.h>

#include "base.h"

#define KNOWN_TYPE_BITS 8

struct known_type {
  MPI_Datatype handle;
  uint64_t size;
};

extern HIDDEN struct known_type known_types[1 << KNOWN_TYPE_BITS];

/* Follows MPI_Init. */
void types_start(void);
uint64_t ask_type_size(MPI_Datatype type);

INLINE struct known_type *known_type_slot(MPI_Datatype type) {
  return &known_types[(uint32_t)(uintptr_t)type * 0x9e3779b1u >> (32 - KNOWN_TYPE_BITS)];
}

/* The library must have accepted the type, unless the count is 0. */
INLINE uint64_t bytes_of(MPI_Count count, MPI_Datatype type) {
  if (UNLIKELY(count <= 0)) return 0;
  const struct known_type *known = known_type_slot(type);
  return (uint64_t)count * (LIKELY(__atomic_load_n(&known->handle, __ATOMIC_ACQUIRE) == type) ? known->size : ask_type_size(type));
}
