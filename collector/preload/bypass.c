/* Catches the MPI calls that would pass the preload by: those of a plugin opened with RTLD_DEEPBIND, and those
 * through what dlsym finds in the library's own handle.
 *
 * Both look in the library's table of symbols. So before the first such lookup that table is changed to lead to
 * our trampolines, and the loader then does its usual work for its usual caller. A plugin that brings the library
 * with it is bound by then; its imports are changed at the next call of the loader, mostly the dlsym of its entry. */
#include <dlfcn.h>
#include <errno.h>

#include "definitions.h"
#include "dynamic.h"
#include "hidden.h"
#include "process.h"
#include "slot.h"

static atomic_bool is_redirected, has_deep_binding, has_namespaces;

static void overwrite(const void *place, uintptr_t value) {
  static atomic_flag noted = ATOMIC_FLAG_INIT;
  if (!waitall_overwrite(place, value) && !atomic_flag_test_and_set(&noted))
    waitall_note("MPI calls may be missing: ", "the system refused a change that those by dlsym or RTLD_DEEPBIND need");
}

/* Both names lead to PMPI_X, which like the library's own functions passes other tools by. */
static void redirect_function(const struct link_map *library, struct slot *profiling) {
  void *original = dynamic_address(library, profiling->name), *next = find_original(RTLD_NEXT, profiling->name);
  if (!original || original == profiling->trampoline) return;
  if (next && next != original) return; /* a tool's, which we call and which must find the library's */
  PUBLISH(profiling->original, original);
  for (const struct slot *slot = profiling - 1; slot <= profiling; slot++) {
    const ElfW(Sym) *symbol = dynamic_definition(library, slot->name);
    if (symbol && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
      overwrite(&symbol->st_value, (uintptr_t)profiling->trampoline - library->l_addr);
  }
}

static void redirect_import(struct import import, void *library) {
  const struct slot *slot = profiling_slot(import.name);
  if (slot && slot->original && base_of(*import.place) == library) overwrite(import.place, (uintptr_t)slot->trampoline);
}

static bool redirect_imports(void *object, void *library) {
  struct link_map *map;
  if (dlinfo(object, RTLD_DI_LINKMAP, &map) == 0) waitall_visit_imports(map, redirect_import, library);
  return false;
}

/* Threads may do this together. A lock could meet the loader's in either order. */
static void redirect(void *unused) {
  (void)unused;
  if (!dynamic_find("PMPI_Initialized")) return; /* which, unlike PMPI_Init, we do not export */
  struct link_map *map;
  void *init = find_hidden("PMPI_Init"), *library = library_of(init);
  if (!library || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0) return;
  EACH_SLOT(slot)
    if (slot->name[0] == 'P') redirect_function(map, slot);
  if (has_deep_binding) visit_objects(redirect_imports, base_of(init));
  is_redirected = true;
}

/* Nothing of ours is loaded in another namespace. */
static void check_namespace(void *handle) {
  Lmid_t namespace;
  if (dlinfo(handle, RTLD_DI_LMID, &namespace) != 0 || namespace == LM_ID_BASE || !dlsym(handle, "PMPI_Init")) return;
  static atomic_flag noted = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&noted))
    waitall_note("MPI calls are missing: ", "those of a library that dlmopen has loaded are not recorded");
}

/* The loader's function, which comes next, forgets the errors that this work leaves. */
OUT_OF_LINE static void as_own_work(void (*work)(void *handle), void *handle) {
  if (at_own_work) return;
  int saved = errno;
  process_start();
  at_own_work = true;
  if (waitall_process.active) work(handle);
  at_own_work = false;
  errno = saved;
}

EARLY static void before_opening(int mode) {
  if (mode & RTLD_DEEPBIND) has_deep_binding = true;
  if (has_deep_binding && !is_redirected) as_own_work(redirect, NULL);
}

EARLY static void before_lookup(void *handle, const char *name) {
  if (handle == RTLD_DEFAULT) return;
  if (has_namespaces && handle != RTLD_NEXT) as_own_work(check_namespace, handle);
  if (is_redirected) return;
  if ((has_deep_binding && handle != RTLD_NEXT) || profiling_slot(name)) as_own_work(redirect, NULL);
}

/* What dlsym(RTLD_NEXT) would find, were it not one of the functions sought. */
EARLY static void *next_definition(void *_Atomic *known, const char *name) {
  if (*known) return *known;
  const struct link_map *map = _r_debug.r_map;
  while (map->l_ld != _DYNAMIC) map = map->l_next;
  void *found = NULL;
  while (!found && (map = map->l_next)) found = dynamic_address(map, name);
  return *known = found;
}

/* Each is called by trampoline.h with the first arguments of the loader's function, and returns that function. */
#define BEFORE(function, parameters, work)        \
  void *before_##function parameters;             \
  EARLY void *before_##function parameters {      \
    static void *_Atomic next;                    \
    work;                                         \
    return next_definition(&next, #function);     \
  }

BEFORE(dlopen, (const char *file __attribute__((unused)), int mode), before_opening(mode))
BEFORE(dlmopen, (Lmid_t namespace, const char *file __attribute__((unused)), int mode),
       if (namespace == LM_ID_BASE) before_opening(mode); else has_namespaces = true)
BEFORE(dlsym, (void *handle, const char *name), before_lookup(handle, name))
BEFORE(dlvsym, (void *handle, const char *name), before_lookup(handle, name))
