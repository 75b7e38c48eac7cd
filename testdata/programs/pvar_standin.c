/* A program that stands in for its library's MPI_T; link it with -rdynamic. Index 0 is always refused,
 * 1 is inactive in steps 2 and 3, and 2 exists from step 3. A variable's value is 10 * index + step. */
#include <mpi.h>
#include <stdint.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define VISIBLE __attribute__((visibility("default")))

static int step, handles;

static int is_active(intptr_t index) { return index == 1 ? step < 2 || step > 3 : index == 2 && step >= 3; }

VISIBLE int PMPI_T_pvar_get_num(int *count) {
  *count = step < 3 ? 2 : 3;
  return MPI_SUCCESS;
}

VISIBLE int PMPI_T_pvar_get_info(int index, char *name, int *name_size, int *verbosity, int *class, MPI_Datatype *type,
                                 MPI_T_enum *enumeration, char *description, int *description_size, int *bind,
                                 int *is_readonly, int *is_continuous, int *is_atomic) {
  if (!is_active(index)) return MPI_T_ERR_INVALID_INDEX;
  strcpy(name, index == 1 ? "returning" : "late");
  *class = MPI_T_PVAR_CLASS_COUNTER;
  *type = MPI_INT;
  *bind = MPI_T_BIND_NO_OBJECT;
  *is_continuous = 1;
  return MPI_SUCCESS;
}

VISIBLE int PMPI_T_pvar_handle_alloc(MPI_T_pvar_session session, int index, void *object, MPI_T_pvar_handle *handle,
                                     int *count) {
  *handle = (MPI_T_pvar_handle)(intptr_t)index;
  *count = 1;
  handles++;
  return MPI_SUCCESS;
}

VISIBLE int PMPI_T_pvar_handle_free(MPI_T_pvar_session session, MPI_T_pvar_handle *handle) {
  handles--;
  return MPI_SUCCESS;
}

VISIBLE int PMPI_T_pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *value) {
  *(int *)value = is_active((intptr_t)handle) ? 10 * (int)(intptr_t)handle + step : 0;
  return MPI_SUCCESS;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  for (step = 1; step < 5; step++) MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return handles;
}
