#include "dynamic.h"

#include <pthread.h>

#include "system.h"

EARLY static uintptr_t value_of(const struct link_map *map, long tag) {
  for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag) return entry->d_un.d_val;
  return 0;
}

/* Some loaders relocate the dynamic section, and some do not. */
EARLY static const void *table_of(const struct link_map *map, long tag) {
  uintptr_t address = value_of(map, tag);
  return (const void *)(address && address < map->l_addr ? address + map->l_addr : address);
}

EARLY static const ElfW(Sym) *if_defines(const struct link_map *map, uint32_t index, const char *name) {
  enum { OLD_VERSION = 0x8000 };
  const ElfW(Sym) *symbol = (const ElfW(Sym) *)table_of(map, DT_SYMTAB) + index;
  const ElfW(Versym) *versions = table_of(map, DT_VERSYM);
  if (symbol->st_shndx == SHN_UNDEF || (versions && versions[index] & OLD_VERSION)) return NULL;
  for (const char *its = (const char *)table_of(map, DT_STRTAB) + symbol->st_name; *its == *name; its++, name++)
    if (!*name) return symbol;
  return NULL;
}

EARLY const ElfW(Sym) *dynamic_definition(const struct link_map *map, const char *name) {
  const ElfW(Sym) *found = NULL;
  const uint32_t *table = table_of(map, DT_GNU_HASH);
  if (!table) {
    /* The older kind of table is rare enough to be used only for its count of symbols. */
    table = table_of(map, DT_HASH);
    for (uint32_t index = 0; table && !found && index < table[1]; index++) found = if_defines(map, index, name);
    return found;
  }
  uint32_t hash = 5381, bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
  for (const char *at = name; *at; at++) hash = hash * 33 + (unsigned char)*at;
  const uint32_t *buckets = table + 4 + 2 * filter_words, *hashes = buckets + bucket_count;
  for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index && !found; index++) {
    found = if_defines(map, index, name);
    if (hashes[index - first_hashed] & 1) break; /* the last of its bucket */
  }
  return found;
}

EARLY void *dynamic_address(const struct link_map *map, const char *name) {
  const ElfW(Sym) *symbol = dynamic_definition(map, name);
  return symbol ? (void *)(map->l_addr + symbol->st_value) : NULL;
}

void waitall_visit_imports(const struct link_map *map, void (*visit)(struct import, void *data), void *data) {
  const ElfW(Sym) *symbols = table_of(map, DT_SYMTAB);
  const char *names = table_of(map, DT_STRTAB);
  /* The many relocations that name no symbol come first. */
  const struct {
    const ElfW(Rela) *entries;
    size_t first, size;
  } tables[] = {{table_of(map, DT_JMPREL), 0, value_of(map, DT_PLTRELSZ)},
                {table_of(map, DT_RELA), value_of(map, DT_RELACOUNT), value_of(map, DT_RELASZ)}};
  for (size_t t = 0; symbols && names && t < COUNT_OF(tables); t++) {
    for (size_t i = tables[t].first; i < tables[t].size / sizeof(ElfW(Rela)); i++) {
      const ElfW(Rela) *entry = &tables[t].entries[i];
      const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(entry->r_info)];
      if (!symbol->st_name || symbol->st_shndx != SHN_UNDEF || entry->r_addend || entry->r_offset % sizeof(void *)) continue;
      visit((struct import){names + symbol->st_name, (void *const *)(map->l_addr + entry->r_offset),
                            ELF64_ST_BIND(symbol->st_info) == STB_WEAK}, data);
    }
  }
}

struct link_map dynamic_map(const struct dl_phdr_info *object) {
  struct link_map map = {.l_addr = object->dlpi_addr, .l_name = (char *)object->dlpi_name};
  for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++)
    if (part->p_type == PT_DYNAMIC) map.l_ld = (ElfW(Dyn) *)(object->dlpi_addr + part->p_vaddr);
  return map;
}

static int replace_name_with_address(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  struct link_map map = dynamic_map(object);
  void **name = data, *address = dynamic_address(&map, *name);
  if (address) *name = address;
  return address != NULL;
}

void *dynamic_find(const char *name) {
  void *found = (void *)name;
  return dl_iterate_phdr(replace_name_with_address, &found) ? found : NULL;
}

struct page {
  uintptr_t address, size;
  int protection;
};

static int find_protection(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  struct page *page = data;
  for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
    uintptr_t start = object->dlpi_addr + part->p_vaddr, end = start + part->p_memsz;
    if (page->address < (start & -page->size) || page->address >= end) continue;
    if (part->p_type == PT_LOAD)
      page->protection = PROT_READ | (part->p_flags & PF_W ? PROT_WRITE : 0) | (part->p_flags & PF_X ? PROT_EXEC : 0);
    /* The loader has made this much read-only after relocating it. */
    if (part->p_type == PT_GNU_RELRO && page->address < (end & -page->size)) return page->protection = PROT_READ;
  }
  return page->protection;
}

bool waitall_overwrite(const void *place, uintptr_t value) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  uintptr_t size = (uintptr_t)sysconf(_SC_PAGESIZE);
  struct page page = {(uintptr_t)place & -size, size, 0};
  if (!dl_iterate_phdr(find_protection, &page)) return false;
  bool is_read_only = !(page.protection & PROT_WRITE);
  pthread_mutex_lock(&lock);
  bool may_write = !is_read_only || mprotect((void *)page.address, size, page.protection | PROT_WRITE) == 0;
  if (may_write) PUBLISH(*(uintptr_t *)place, value);
  if (may_write && is_read_only) mprotect((void *)page.address, size, page.protection);
  pthread_mutex_unlock(&lock);
  return may_write;
}
