/* One rank. Reaches MPI in the way that its argument names, through a plugin in its own run path. */
#define _GNU_SOURCE
#include "program.h"
#include <dlfcn.h>
#include <string.h>

#define PLUGIN "bypass_plugin"

int whose(void) { return 0; }

static void *opened(void *plugin) {
  CHECK(plugin && !dlerror());
  return plugin;
}

static void enter(void *plugin) {
  int (*entry)(void) = (int (*)(void))dlsym(opened(plugin), "entry");
  CHECK(entry && !dlerror() && entry() == 1);
}

FRAME void by_handle(void *library) {
  int (*init)(int *, char ***) = (int (*)(int *, char ***))dlsym(library, "MPI_Init");
  int (*finalize)(void) = (int (*)(void))dlsym(library, "PMPI_Finalize");
  CHECK(!dlerror() && !dlsym(library, "MPI_Nonesuch") && dlerror());
  CHECK(init(NULL, NULL) == 0 && finalize() == 0);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  /* These depend on who asks. */
  CHECK(dlsym(RTLD_DEFAULT, "whose") == (void *)whose && !dlsym(RTLD_NEXT, "whose") && dlerror());
  if (!strcmp(argv[1], "lazy")) enter(dlopen(PLUGIN, RTLD_LAZY | RTLD_DEEPBIND));
  if (!strcmp(argv[1], "now")) enter(dlopen("$ORIGIN/plugins/" PLUGIN, RTLD_NOW | RTLD_DEEPBIND));
  if (!strcmp(argv[1], "handle")) by_handle(opened(dlopen(PLUGIN, RTLD_LAZY)));
  if (!strcmp(argv[1], "load")) CHECK(dlopen(PLUGIN, RTLD_NOW | RTLD_DEEPBIND));
  if (!strcmp(argv[1], "namespace")) CHECK(dlsym(opened(dlmopen(LM_ID_NEWLM, PLUGIN, RTLD_LAZY)), "entry"));
  return 0;
}
