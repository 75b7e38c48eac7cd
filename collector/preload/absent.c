#include "absent.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "dynamic.h"
#include "hidden.h"
#include "process.h"
#include "slot.h"

/* The loader passes over a symbol whose value is 0. A refusal leaves it visible, and does no other harm. */
void withdraw_absent_functions(void *library) {
  const struct link_map preload = {.l_addr = (uintptr_t)base_of(base_of), .l_ld = _DYNAMIC};
  EACH_SLOT(slot)
    if (!dlsym(library, slot->name) && !dlsym(RTLD_NEXT, slot->name))
      waitall_overwrite(&dynamic_definition(&preload, slot->name)->st_value, 0);
}

static void clear_if_absent(struct import import, void *unused) {
  (void)unused;
  if (!import.is_weak || !(profiling_slot(import.name) || strncmp(import.name, "GOMP_", 5) == 0)) return;
  if (is_in_preload(*import.place) && !find_hidden(import.name)) waitall_overwrite(import.place, 0);
}

/* Weak references were bound before any code of ours ran. */
__attribute__((constructor)) static void withdraw_at_start(void) {
  int saved = errno;
  at_own_work = true;
  for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) waitall_visit_imports(map, clear_if_absent, NULL);
  void *library = library_of(find_original(RTLD_NEXT, "PMPI_Init"));
  if (library) withdraw_absent_functions(library);
  dlerror(); /* our failed lookups are not the program's */
  at_own_work = false;
  errno = saved;
}
