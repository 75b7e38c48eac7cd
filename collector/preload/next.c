#include "next.h"

#include <dlfcn.h>
#include <errno.h>

static struct next_functions functions;
static atomic_bool found;

/* For a function that has had two interfaces, dlsym may give the older. */
static void prefer_version(void *function, const char *name, const char *version) {
  void *versioned = dlvsym(RTLD_NEXT, name, version);
  if (versioned) __builtin_memcpy(function, &versioned, sizeof versioned);
}

__attribute__((constructor)) RARE static void find_functions(void) {
  if (found) return;
  int saved = errno;
#define X(name) functions.name = (__typeof__(functions.name))dlsym(RTLD_NEXT, #name);
  NEXT_FUNCTIONS(X)
  X(thrd_create)
#undef X
  prefer_version(&functions.timer_create, "timer_create", "GLIBC_2.3.3");
  prefer_version(&functions.lio_listio, "lio_listio", "GLIBC_2.4");
  found = true;
  dlerror(); /* our failed lookups are not the program's */
  errno = saved;
}

const struct next_functions *next_functions(void) {
  if (UNLIKELY(!found)) find_functions();
  return &functions;
}
