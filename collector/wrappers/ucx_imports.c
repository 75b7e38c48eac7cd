#include "ucx_imports.h"

#include <dlfcn.h>
#include <string.h>

#include "dynamic.h"
#include "real.h"

static void find_place(struct import import, void *data) {
  struct import *wanted = data;
  if (!wanted->place && strcmp(import.name, wanted->name) == 0) wanted->place = import.place;
}

/* Looks a function up as the loader would for this library, which may have been loaded privately. */
static void *resolve(const struct link_map *map, const char *name) {
  void *function = dlsym(RTLD_DEFAULT, name), *handle;
  if (function || !(handle = dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD))) return function;
  function = dlsym(handle, name);
  dlclose(handle);
  return function;
}

bool redirect_import(const char *name, void *replacement, void **original) {
  Dl_info info, target;
  struct link_map *map;
  if (!dladdr1((void *)real.MPI_Bcast, &info, (void **)&map, RTLD_DL_LINKMAP)) return false;
  struct import import = {.name = name};
  waitall_visit_imports(map, find_place, &import);
  void *const *slot = import.place;
  if (!slot || !(*original = resolve(map, name))) return false;
  /* A slot that is not bound yet points into the library itself. Anything else is another tool's. */
  if (*slot != *original && !(dladdr(*slot, &target) && target.dli_fbase == info.dli_fbase)) return false;
  return waitall_overwrite(slot, (uintptr_t)replacement);
}
