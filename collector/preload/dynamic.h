/* Reads the dynamic section of a loaded object. */
#pragma once

#include <link.h>
#include <stdint.h>

static inline uintptr_t dynamic_value(const struct link_map *map, long tag) {
  for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag) return entry->d_un.d_val;
  return 0;
}

/* Some loaders relocate the dynamic section, and some do not. */
static inline const void *dynamic_table(const struct link_map *map, long tag) {
  uintptr_t address = dynamic_value(map, tag);
  return (const void *)(address && address < map->l_addr ? address + map->l_addr : address);
}
