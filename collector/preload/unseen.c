/* Tells the reader of a process that uses MPI where no trampoline can see it. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "bind.h"
#include "definitions.h"
#include "dynamic.h"
#include "process.h"
#include "system.h"

static bool lies_within(const ElfW(Shdr) *section, size_t size) {
  return section->sh_offset <= size && section->sh_size <= size - section->sh_offset;
}

/* Reads the full table of symbols, which is not loaded and which a stripped file lacks. */
static bool defines_init(const char *file, size_t size) {
  static const char *const names[] = {"PMPI_Init", "PMPI_Init_thread"};
  const ElfW(Ehdr) *header = (const void *)file;
  if (size < sizeof *header || header->e_shoff > size || header->e_shoff % 8 ||
      header->e_shnum * sizeof(ElfW(Shdr)) > size - header->e_shoff)
    return false;
  const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff);
  for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
    if (table->sh_type != SHT_SYMTAB || table->sh_link >= header->e_shnum) continue;
    const ElfW(Shdr) *texts = &sections[table->sh_link];
    if (!lies_within(table, size) || !lies_within(texts, size)) continue;
    const ElfW(Sym) *symbols = (const void *)(file + table->sh_offset);
    for (size_t i = table->sh_info; i < table->sh_size / sizeof *symbols; i++) {
      if (symbols[i].st_shndx == SHN_UNDEF || symbols[i].st_name >= texts->sh_size) continue;
      for (size_t n = 0; n < COUNT_OF(names); n++)
        if (strncmp(file + texts->sh_offset + symbols[i].st_name, names[n], texts->sh_size - symbols[i].st_name) == 0) return true;
    }
  }
  return false;
}

static bool has_static_mpi(void) {
  struct stat status;
  int file = system_open("/proc/self/exe", O_RDONLY);
  if (file < 0) return false;
  char *contents = fstat(file, &status) == 0 ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  system_close(file);
  if (contents == MAP_FAILED) return false;
  bool found = defines_init(contents, (size_t)status.st_size);
  munmap(contents, (size_t)status.st_size);
  return found;
}

static bool is_static;

__attribute__((constructor)) static void check_at_start(void) {
  int saved = errno;
  process_start();
  if (!waitall_process.active || !waitall_process.trace_mpi) return;
  bool has_library = dynamic_find("PMPI_Initialized") && !dynamic_definition(_r_debug.r_map, "PMPI_Initialized");
  is_static = !has_library && has_static_mpi();
  if (is_static) waitall_note("MPI calls are not recorded: MPI is linked statically into ", program_invocation_short_name);
  errno = saved;
}

__attribute__((destructor)) static void check_at_exit(void) {
  if (!waitall_process.active || !waitall_process.trace_mpi || has_seen_mpi || is_static) return;
  int (*query)(int *) = (int (*)(int *))dynamic_find("PMPI_Initialized"), is_initialized = 0;
  if (query) query(&is_initialized);
  if (is_initialized) waitall_note("MPI calls are not recorded: all of them bypassed the collector in ", program_invocation_short_name);
}
