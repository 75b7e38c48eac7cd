#include "hidden.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "dynamic.h"
#include "slot.h"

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

void visit_objects(bool (*keeps)(void *handle, void *data), void *data) {
  struct listing listing;
  for (size_t index = 1; listing.skip = index, dl_iterate_phdr(copy_name, &listing); index++) {
    void *object = dlopen(listing.name, RTLD_LAZY | RTLD_NOLOAD);
    if (!object) continue;
    if (keeps(object, data)) return;
    dlclose(object);
  }
}

EARLY struct slot *profiling_slot(const char *name) {
  name += name[0] == 'P';
  if (name[0] != 'M' || name[1] != 'P' || name[2] != 'I') return NULL;
  EACH_SLOT(slot)
    if (strcmp(slot->name, name) == 0) return slot + 1;
  return NULL;
}

void *find_original(void *handle, const char *symbol) {
  void *found = dlsym(handle, symbol);
  EACH_SLOT(slot)
    if (slot->trampoline == found) return slot->original;
  return found;
}

struct search {
  const char *symbol;
  void *found;
};

static bool defines(void *object, void *data) {
  struct search *search = data;
  search->found = find_original(object, search->symbol);
  if (search->found && is_in_preload(search->found)) search->found = NULL;
  return search->found;
}

/* Python loads its library privately, out of RTLD_NEXT's sight. */
void *find_hidden(const char *symbol) {
  struct search search = {symbol, find_original(RTLD_NEXT, symbol)};
  if (!search.found) visit_objects(defines, &search);
  return search.found;
}

void *library_of(const void *init) {
  Dl_info info;
  return init && dladdr(init, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}
