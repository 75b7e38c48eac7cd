#include "ucx_imports.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "call.h"
#include "dynamic.h"
#include "real.h"

struct library {
  const struct link_map *map;
  uintptr_t sealed_start, sealed_end; /* what the loader made read-only after relocating it */
};

static int find_sealed(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  struct library *library = data;
  if (object->dlpi_addr != library->map->l_addr) return 0;
  for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
    if (part->p_type != PT_GNU_RELRO) continue;
    library->sealed_start = object->dlpi_addr + part->p_vaddr;
    library->sealed_end = library->sealed_start + part->p_memsz;
  }
  return 1;
}

static void **find_slot(const struct link_map *map, long table_tag, long size_tag, const char *name) {
  const ElfW(Rela) *table = dynamic_table(map, table_tag);
  const ElfW(Sym) *symbols = dynamic_table(map, DT_SYMTAB);
  const char *names = dynamic_table(map, DT_STRTAB);
  if (!table || !symbols || !names) return NULL;
  for (size_t i = 0, count = dynamic_value(map, size_tag) / sizeof *table; i < count; i++) {
    const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
    if (symbol->st_shndx == SHN_UNDEF && !table[i].r_addend && !strcmp(names + symbol->st_name, name))
      return (void **)(map->l_addr + table[i].r_offset);
  }
  return NULL;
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
  void **slot = find_slot(map, DT_JMPREL, DT_PLTRELSZ, name);
  if (!slot) slot = find_slot(map, DT_RELA, DT_RELASZ, name);
  if (!slot || !(*original = resolve(map, name))) return false;
  /* A slot that is not bound yet points into the library itself. Anything else is another tool's. */
  if (*slot != *original && !(dladdr(*slot, &target) && target.dli_fbase == info.dli_fbase)) return false;

  struct library library = {.map = map};
  dl_iterate_phdr(find_sealed, &library);
  uintptr_t size = (uintptr_t)sysconf(_SC_PAGESIZE), page = (uintptr_t)slot & -size;
  bool is_sealed = page >= (library.sealed_start & -size) && page < (library.sealed_end & -size);
  if (is_sealed && mprotect((void *)page, size, PROT_READ | PROT_WRITE)) return false;
  PUBLISH(*slot, replacement);
  if (is_sealed) mprotect((void *)page, size, PROT_READ);
  return true;
}
