#include "absent.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "dynamic.h"
#include "hidden.h"
#include "slot.h"
#include "system.h"

extern struct slot __start_waitall_slots[] __attribute__((visibility("hidden")));
extern struct slot __stop_waitall_slots[] __attribute__((visibility("hidden")));

/* The word is read-only by now. This way needs no change of protection, and a refusal does no harm. */
static void clear_word(const void *address) {
  static const uintptr_t zero;
  int memory = system_open("/proc/self/mem", O_WRONLY);
  if (memory < 0) return;
  syscall(SYS_pwrite64, memory, &zero, sizeof zero, address);
  system_close(memory);
}

/* The loader passes over a symbol whose value is 0. */
static void withdraw_symbols(void *library) {
  for (const struct slot *slot = __start_waitall_slots; slot < __stop_waitall_slots; slot++) {
    if (dlsym(library, slot->name) || dlsym(RTLD_NEXT, slot->name)) continue;
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    if (dladdr1(slot->trampoline, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol) clear_word(&symbol->st_value);
  }
}

static bool is_mpi_name(const char *name) { return strncmp(name + (name[0] == 'P'), "MPI", 3) == 0; }

static void clear_weak_references(const struct link_map *map) {
  const ElfW(Rela) *table = dynamic_table(map, DT_RELA);
  const ElfW(Sym) *symbols = dynamic_table(map, DT_SYMTAB);
  const char *names = dynamic_table(map, DT_STRTAB);
  if (!table || !symbols || !names) return;
  /* The many relocations that name no symbol come first. */
  for (size_t i = dynamic_value(map, DT_RELACOUNT), count = dynamic_value(map, DT_RELASZ) / sizeof *table; i < count; i++) {
    const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
    const char *name = names + symbol->st_name;
    if (ELF64_ST_BIND(symbol->st_info) != STB_WEAK || symbol->st_shndx != SHN_UNDEF || !is_mpi_name(name)) continue;
    void *const *reference = (void *const *)(map->l_addr + table[i].r_offset);
    if (is_in_preload(*reference) && !find_hidden(name)) clear_word(reference);
  }
}

/* Returns a handle for the MPI library, or NULL. It is never closed. */
static void *library_of(const void *init) {
  Dl_info info;
  return init && dladdr(init, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

void withdraw_absent_functions(void *init) {
  void *library = library_of(init);
  if (library) withdraw_symbols(library);
}

/* Weak references were bound before any code of ours ran. */
__attribute__((constructor)) static void withdraw_at_start(void) {
  int saved = errno;
  for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) clear_weak_references(map);
  withdraw_absent_functions(dlsym(RTLD_NEXT, "PMPI_Init"));
  dlerror(); /* our failed lookups are not the program's */
  errno = saved;
}
