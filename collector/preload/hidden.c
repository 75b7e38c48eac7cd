#include "hidden.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

void *base_of(const void *address) {
  Dl_info info;
  return dladdr(address, &info) ? info.dli_fbase : NULL;
}

bool is_in_preload(const void *address) { return base_of(address) == base_of(base_of); }

struct listing {
  size_t skip;
  char name[PATH_MAX];
};

static int copy_name(struct dl_phdr_info *info, size_t size, void *data) {
  struct listing *listing = data;
  (void)size;
  if (listing->skip-- > 0) return 0;
  snprintf(listing->name, sizeof listing->name, "%s", info->dlpi_name);
  return 1;
}

/* Python loads its library privately, out of RTLD_NEXT's sight. */
void *find_hidden(const char *symbol) {
  void *found = dlsym(RTLD_NEXT, symbol);
  struct listing listing;
  for (size_t index = 1; !found && (listing.skip = index, dl_iterate_phdr(copy_name, &listing)); index++) {
    void *object = dlopen(listing.name, RTLD_LAZY | RTLD_NOLOAD);
    if (!object) continue;
    found = dlsym(object, symbol);
    if (found && is_in_preload(found)) found = NULL;
    if (!found) dlclose(object); /* the one that we use must stay loaded */
  }
  return found;
}
