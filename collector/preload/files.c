#include "files.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "definitions.h"
#include "log.h"
#include "process.h"
#include "system.h"

/* A direct-mapped cache: a file that falls out of it is merely defined again. */
static struct {
  uint64_t key;
  struct file file;
} defined[1024];
static uint32_t last_id;
static uintptr_t wrappers_start, library_start;

void files_forget(void) {
  memset(defined, 0, sizeof defined);
  last_id = 0;
}

static uintptr_t start_of(const void *address) {
  struct object object;
  return object_at((uintptr_t)address, &object) ? object.start : 0;
}

void files_identify(const void *wrappers, const void *library) {
  objects_refresh();
  wrappers_start = start_of(wrappers);
  library_start = start_of(library);
}

static bool is_named(const struct object *object, const char *prefix) {
  const char *slash = strrchr(object->name, '/');
  return strncmp(slash ? slash + 1 : object->name, prefix, strlen(prefix)) == 0;
}

static enum layer layer_of(const struct object *object) {
  static const char *const runtimes[] = {"libgomp.", "libgomp-", "libomp.", "libomp-", "libomp5", "libiomp5"};
  static const char *const system[] = {"libc.", "libc-", "libpthread", "ld-", "linux-vdso"};
  for (size_t i = 0; i < COUNT_OF(runtimes); i++)
    if (is_named(object, runtimes[i])) return LAYER_OPENMP;
  for (size_t i = 0; i < COUNT_OF(system); i++)
    if (is_named(object, system[i])) return LAYER_SYSTEM;
  return LAYER_OTHER;
}

enum role role_of(const struct object *object) {
  static const struct {
    const char *prefix;
    enum role role;
  } known[] = {{"libmpi.", ROLE_LIBRARY},    {"libmpich.", ROLE_LIBRARY},   {"mca_", ROLE_LIBRARY},
               {"libmca_", ROLE_LIBRARY},    {"libopen-pal", ROLE_LIBRARY}, {"libmpi_", ROLE_BINDING},
               {"libmpich", ROLE_BINDING},   {"libmpifort", ROLE_BINDING},  {"libmpicxx", ROLE_BINDING},
               {"libfmpich", ROLE_BINDING},  {"libopen-rte", ROLE_LIBRARY}};
  if (object->start == library_start) return ROLE_LIBRARY;
  if (object->start == wrappers_start) return ROLE_WRAPPERS;
  if (object->start == start_of((const void *)role_of)) return ROLE_PRELOAD;
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (is_named(object, known[i].prefix)) return known[i].role;
  return ROLE_PROGRAM;
}

struct bytes {
  const void *data;
  size_t size;
};

static struct bytes build_id_in(const uint8_t *notes, size_t size, size_t alignment) {
  for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
    const ElfW(Nhdr) *note = (const void *)(notes + at);
    size_t value = (at + sizeof *note + note->n_namesz + alignment - 1) & ~(alignment - 1);
    if (value + note->n_descsz > size) break;
    if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && memcmp(note + 1, "GNU", 4) == 0)
      return (struct bytes){notes + value, note->n_descsz};
    at = (value + note->n_descsz + alignment - 1) & ~(alignment - 1);
  }
  return (struct bytes){"", 0};
}

/* Reads the build ID from memory, since the file may have been replaced already. */
static struct bytes build_id(const struct object *object) {
  const ElfW(Phdr) *parts = (const void *)getauxval(AT_PHDR);
  size_t count = getauxval(AT_PHNUM);
  if (object->name[0]) {
    const ElfW(Ehdr) *header = (const void *)object->start;
    bool has_header = memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_phoff == sizeof *header;
    parts = (const void *)(header + 1);
    count = has_header ? header->e_phnum : 0;
  }
  struct bytes id = {"", 0};
  for (size_t i = 0; i < count && !id.size; i++)
    if (parts[i].p_type == PT_NOTE)
      id = build_id_in((const uint8_t *)(object->bias + parts[i].p_vaddr), parts[i].p_memsz,
                       parts[i].p_align == 8 ? 8 : 4);
  return id;
}

static uintptr_t parse_hex(const char **text) {
  uintptr_t value = 0;
  for (char digit; (digit = *(*text)++) != '-' && digit != ' ' && digit;)
    value = value * 16 + (uintptr_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
  return value;
}

/* Asks the kernel for the path: the loader's name may be relative to a directory long left. */
static const char *mapped_path(uintptr_t address) {
  static char buffer[4096], line[PATH_MAX + 128];
  const char *path = NULL;
  size_t length = 0;
  int maps = system_open("/proc/self/maps", O_RDONLY);
  if (maps < 0) return NULL;
  for (long size; !path && (size = system_read(maps, buffer, sizeof buffer)) > 0;) {
    for (long i = 0; !path && i < size; i++) {
      if (buffer[i] != '\n') {
        if (length < sizeof line - 1) line[length++] = buffer[i];
        continue;
      }
      line[length] = 0;
      length = 0;
      const char *rest = line;
      uintptr_t start = parse_hex(&rest), end = parse_hex(&rest);
      if (start <= address && address < end) path = rest + strcspn(rest, "/[");
    }
  }
  system_close(maps);
  return path;
}

static void define_object(const char *path, struct bytes id) {
  struct stat status;
  if (stat(path, &status) != 0) memset(&status, 0, sizeof status);
  define_begin(WIRE_OBJECT);
  define_number(++last_id);
  define_number((uint64_t)status.st_size);
  define_number((uint64_t)status.st_mtim.tv_sec * 1000000000u + (uint64_t)status.st_mtim.tv_nsec);
  define_text(path);
  define_bytes(id.data, id.size);
  define_end();
}

static struct file define_file(const struct object *object, uintptr_t address, struct bytes id) {
  enum role role = role_of(object);
  if (role == ROLE_PRELOAD || role == ROLE_WRAPPERS) return (struct file){0, role, LAYER_OTHER};
  const char *path = mapped_path(address);
  define_object(path && path[0] ? path : object->name, id);
  return (struct file){last_id, role, layer_of(object)};
}

struct file file_of(const struct object *object, uintptr_t address) {
  struct bytes id = build_id(object);
  uint64_t key = hash_mix(hash_text(object->name), object->bias);
  for (size_t i = 0; i < id.size; i++) key = hash_mix(key, ((const uint8_t *)id.data)[i]);
  /* With no build ID, a library loaded again under its old name may be another. */
  if (!id.size) key = hash_mix(key, waitall_process.unloads);
  size_t slot = key % COUNT_OF(defined);
  if (defined[slot].key != key) {
    defined[slot].file = define_file(object, address, id);
    defined[slot].key = key;
  }
  return defined[slot].file;
}

static int define_loaded(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)size, (void)unused;
  struct object object;
  if (!info->dlpi_name[0] || !object_at((uintptr_t)info->dlpi_phdr, &object)) return 0;
  if (role_of(&object) == ROLE_PRELOAD || role_of(&object) == ROLE_WRAPPERS) return 0;
  struct log_lock lock;
  log_lock(&lock);
  /* The loader's name serves if it can: asking the kernel for each of a hundred libraries is slow. */
  const char *path = object.name[0] == '/' ? object.name : mapped_path(object.start);
  if (path) define_object(path, build_id(&object));
  log_unlock(&lock);
  return 0;
}

void files_define_loaded(void) {
  objects_refresh();
  dl_iterate_phdr(define_loaded, NULL);
}
