/* Reads the dynamic section of a loaded object. */
#pragma once

#include <link.h>

#include "base.h"

/* A sanitizer's runtime calls dlsym before it is ready for code of its own making. */
#define EARLY __attribute__((no_sanitize("address", "undefined")))

/* Returns the object's own definition of a name, or NULL. Calls no other library. */
const ElfW(Sym) *dynamic_definition(const struct link_map *map, const char *name);
/* Returns the address of that definition, or NULL. */
void *dynamic_address(const struct link_map *map, const char *name);
/* The same for the first loaded object that has one. Unlike dlopen, this never runs a constructor. */
void *dynamic_find(const char *name);

/* A word that the loader fills with the address of another object's symbol. */
struct import {
  const char *name;
  void *const *place;
  bool is_weak;
};

EXPORTED void waitall_visit_imports(const struct link_map *map, void (*visit)(struct import, void *data), void *data);

/* Describes a listed object well enough for the functions above. */
struct link_map dynamic_map(const struct dl_phdr_info *object);

/* Stores a word in a loaded object, even where that is read-only. If the system refuses, nothing changes. */
EXPORTED bool waitall_overwrite(const void *place, uintptr_t value);
