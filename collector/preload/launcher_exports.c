/* Makes Open MPI 4's mpirun pass the collector to other hosts. Its two public ways, -x and
 * mca_base_env_list, exclude each other, and a script or a site may use either. So the variables are
 * added where mpirun expands each list. They go first, so that the user's own settings prevail. */
#include <stdlib.h>
#include <string.h>

#include "base.h"
#include "hidden.h"

static void add_ours(char ***variables) {
  int (*set)(const char *, const char *, bool, char ***) = find_hidden("opal_setenv");
  const char *exports = getenv("WAITALL_EXPORTS");
  char *names = exports && set ? strdup(exports) : NULL, *rest = names;
  for (const char *name; (name = strsep(&rest, ","));)
    if (getenv(name)) set(name, getenv(name), true, variables);
  free(names);
}

/* mpirun always calls this, and refuses to start if it gives anything beside a list. */
EXPORTED int mca_base_var_process_env_list_from_file(char ***variables) {
  int (*next)(char ***) = find_hidden(__func__);
  if (!getenv("OMPI_MCA_mca_base_env_list")) add_ours(variables);
  return next(variables);
}

EXPORTED int mca_base_var_process_env_list(char *list, char ***variables) {
  int (*next)(char *, char ***) = find_hidden(__func__);
  add_ours(variables);
  return next(list, variables);
}
