#include "objects.h"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "process.h"

#if defined(DLFO_STRUCT_HAS_EH_DBASE) && !defined(WAITALL_PORTABLE)

bool object_at(uintptr_t address, struct object *object) {
  struct dl_find_object found;
  if (_dl_find_object((void *)address, &found) != 0) return false;
  *object = (struct object){(uintptr_t)found.dlfo_map_start, found.dlfo_link_map->l_addr, found.dlfo_link_map->l_name,
                            found.dlfo_eh_frame, found.dlfo_link_map->l_ld};
  return true;
}

void objects_refresh(void) {}

#else

#define MOST_OBJECTS 4096

/* Entries are only appended or emptied, so a signal handler can read them at any moment. The loader
 * runs one dl_iterate_phdr callback at a time, which orders the writers. */
static struct {
  struct object object;
  _Atomic uintptr_t end;
  unsigned long long seen; /* the loader's count of unloads when last listed */
} known[MOST_OBJECTS];
static _Atomic size_t known_count;

bool object_at(uintptr_t address, struct object *object) {
  for (size_t i = known_count; i-- > 0;) {
    if (address < known[i].object.start || address >= known[i].end) continue;
    *object = known[i].object;
    return true;
  }
  return false;
}

static int list_object(struct dl_phdr_info *info, size_t size, void *unloads) {
  (void)size;
  struct object object = {UINTPTR_MAX, info->dlpi_addr, info->dlpi_name, NULL, NULL};
  uintptr_t end = 0;
  for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
    uintptr_t start = info->dlpi_addr + part->p_vaddr;
    if (part->p_type == PT_GNU_EH_FRAME) object.frame_index = (const uint8_t *)start;
    if (part->p_type == PT_DYNAMIC) object.dynamic = (void *)start;
    if (part->p_type != PT_LOAD) continue;
    if (start < object.start) object.start = start;
    if (start + part->p_memsz > end) end = start + part->p_memsz;
  }
  *(unsigned long long *)unloads = info->dlpi_subs;
  size_t i = 0;
  while (i < known_count && (known[i].object.start != object.start || known[i].end != end ||
                             strcmp(known[i].object.name, object.name) != 0))
    i++;
  if (i == MOST_OBJECTS) return 0;
  known[i].seen = info->dlpi_subs;
  if (i == known_count && (object.name = strdup(object.name))) {
    known[i].object = object;
    known[i].end = end;
    known_count++;
  }
  return 0;
}

void objects_refresh(void) {
  unsigned long long unloads = 0;
  dl_iterate_phdr(list_object, &unloads);
  for (size_t i = 0; i < known_count; i++)
    if (known[i].seen < unloads) known[i].end = 0;
}

#endif

void objects_start(void) { objects_refresh(); }

static _Atomic int closing_count;
static _Atomic pid_t holder; /* a process, so that the child of a fork does not wait for its parent's thread */

bool objects_hold(void) {
  pid_t self = getpid();
  if (atomic_exchange(&holder, self) == self) return false;
  if (!closing_count) return true;
  objects_release();
  return false;
}

void objects_release(void) { holder = 0; }

static void count_unload(void) {
  waitall_process.unloads++;
  process_changed();
}

/* Remembered stacks hold addresses, which another library may take over. Counting before as well
 * as after covers one that another thread loads before this call returns. */
EXPORTED int dlclose(void *library) {
  int (*next)(void *) = (int (*)(void *))dlsym(RTLD_NEXT, "dlclose");
  count_unload();
  closing_count++;
  while (holder && holder == getpid()) sched_yield();
  int result = next(library);
  if (waitall_process.active) objects_refresh();
  closing_count--;
  count_unload();
  return result;
}
