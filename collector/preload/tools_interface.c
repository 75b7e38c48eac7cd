/* Open MPI tells only the first user of MPI_T which thread level it has, and always grants the one asked
 * for. With --pvars we may be the first, and the program would be left with an unset answer. */
#include "hidden.h"
#include "process.h"

EXPORTED int MPI_T_init_thread(int required, int *provided) {
  int (*next)(int, int *) = find_hidden(__func__);
  if (!next) return -1; /* there is no library, and so no error code to borrow */
  if (provided && waitall_setting("pvars", 0)) *provided = required;
  return next(required, provided);
}
