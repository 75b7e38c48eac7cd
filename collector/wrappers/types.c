#include "types.h"

struct known_type known_types[1 << KNOWN_TYPE_BITS];

uint64_t ask_type_size(MPI_Datatype type) {
  MPI_Count size = 0;
  PMPI_Type_size_x(type, &size);
  return size > 0 ? (uint64_t)size : 0;
}

/* Of two types that share a slot, the first keeps it. */
void types_start(void) {
  const MPI_Datatype common[] = {MPI_DOUBLE, MPI_INT,      MPI_BYTE,          MPI_CHAR,    MPI_FLOAT, MPI_DOUBLE_PRECISION,
                                 MPI_LONG,   MPI_UNSIGNED, MPI_LONG_LONG_INT, MPI_INTEGER, MPI_REAL,  MPI_UNSIGNED_LONG};
  for (size_t i = 0; i < COUNT_OF(common); i++) {
    struct known_type *slot = known_type_slot(common[i]);
    if (common[i] == MPI_DATATYPE_NULL || slot->handle) continue; /* a library without Fortran lacks its types */
    slot->size = ask_type_size(common[i]);
    PUBLISH(slot->handle, common[i]);
  }
}
