/* Decides, at the first call of each MPI function, where its trampoline leads.
 *
 * Both MPI_X and PMPI_X lead to the wrapper, since Fortran bindings call either. MPI libraries share no
 * ABI, so the wrappers are those built for the library that this process has really loaded. */
#include "bind.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "absent.h"
#include "definitions.h"
#include "files.h"
#include "hidden.h"
#include "jumps.h"
#include "process.h"
#include "slot.h"
#include "watcher.h"
#include "wrappers_path.h"

static void *wrappers;
bool has_seen_mpi;

static void give_up(const char *why) {
  waitall_warn("MPI calls are not recorded: ", why);
  waitall_note("MPI calls are not recorded: ", why);
}

static void load_wrappers(void) {
  char library_path[PATH_MAX], path[PATH_MAX];
  Dl_info library;
  process_start();
  has_seen_mpi = true;
  if (!waitall_process.active) return;
  watcher_start();
  void *init = find_hidden("PMPI_Init"), *handle = library_of(init);
  if (handle) withdraw_absent_functions(handle);
  if (!handle || !dladdr(init, &library) || !realpath(library.dli_fname, library_path))
    return give_up("the MPI library has no profiling interface");
  if (!wrappers_path(library_path, path)) return give_up("the collector could not be built for the MPI library");
  void *loaded = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!loaded) return give_up(dlerror());
  const struct wrappers *entries = dlsym(loaded, "waitall_wrappers");
  files_identify((const void *)entries->connect, init);
  const char *objection = entries->connect(handle, find_original);
  if (objection) return give_up(objection);
  leave_calls = entries->leave_calls;
  wrappers = loaded;
}

static bool is_wanted(const char *function) {
  if (waitall_process.trace_mpi) return true;
  for (const char *const *name = dlsym(wrappers, "waitall_untraced"); *name; name++)
    if (strcmp(*name, function) == 0) return true;
  return false;
}

static void *choose_target(const char *name) {
  char symbol[128];
  bool is_profiling_name = name[0] == 'P';
  const char *plain = is_profiling_name ? name + 1 : name;
  void *hidden = find_hidden(name);
  if (!wrappers || !hidden || !is_wanted(plain)) return hidden;

  /* Another tool's MPI_X gets the call first; we see it when that tool calls PMPI_X. */
  snprintf(symbol, sizeof symbol, "P%s", plain);
  if (!is_profiling_name && base_of(hidden) != base_of(find_hidden(symbol))) return hidden;
  snprintf(symbol, sizeof symbol, "waitall_%s", plain);
  void *wrapper = dlsym(wrappers, symbol);
  return wrapper ? wrapper : hidden;
}

/* Called by first_call in trampoline.h. */
void *bind_slot(struct slot *slot);

void *bind_slot(struct slot *slot) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int saved = errno;
  bool was_at_own_work = at_own_work;
  at_own_work = true;
  pthread_once(&once, load_wrappers);
  void *target = choose_target(slot->name);
  if (!target) {
    waitall_warn("symbol lookup error: no loaded library defines ", slot->name);
    _exit(127); /* as the dynamic loader would have */
  }
  dlerror(); /* our failed lookups are not the program's */
  PUBLISH(slot->target, target);
  at_own_work = was_at_own_work;
  errno = saved;
  return target;
}
