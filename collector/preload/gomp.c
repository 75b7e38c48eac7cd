/* GCC's OpenMP runtime has no interface for tools. We export the functions that open a region, and hand the runtime
 * a body of our own, which runs the program's.
 *
 * A process may hold several runtimes, as Python's packages bring their own, and a call that reached the wrong one
 * would compute wrongly. The address of the body tells whose call it is. Nothing tells that of a barrier or a lock,
 * so those are not exported: at the first region, what leads to that runtime's is changed to lead to ours. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "dynamic.h"
#include "hidden.h"
#include "objects.h"
#include "openmp.h"
#include "thread.h"

/* Every function here takes at most so many integers and pointers, and ignores the rest. */
#define SIX_WORDS long a, long b, long c, long d, long e, long f
typedef long opening_function(void (*body)(void *), void *data, SIX_WORDS);
typedef long waiting_function(SIX_WORDS);

/* Those that wait and have variable arguments, GOMP_doacross_wait and its like, are known by samples alone. */
#define BARRIERS(X)                                                                                                \
  X(GOMP_barrier) X(GOMP_barrier_cancel) X(GOMP_loop_end) X(GOMP_loop_end_cancel) X(GOMP_sections_end)             \
  X(GOMP_sections_end_cancel) X(GOMP_single_copy_start) X(GOMP_single_copy_end) X(GOMP_taskwait)                   \
  X(GOMP_taskwait_depend) X(GOMP_taskgroup_end) X(GOMP_workshare_task_reduction_unregister)
#define LOCKS(X)                                                                                                   \
  X(GOMP_critical_start) X(GOMP_critical_name_start) X(GOMP_atomic_start) X(GOMP_ordered_start)                    \
  X(GOMP_loop_ordered_static_next) X(GOMP_loop_ordered_dynamic_next) X(GOMP_loop_ordered_guided_next)              \
  X(GOMP_loop_ordered_runtime_next) X(omp_set_lock) X(omp_set_lock_) X(omp_set_nest_lock) X(omp_set_nest_lock_)
#define WAITING_FUNCTIONS(X) BARRIERS(X) LOCKS(X)

#define X(name) INDEX_##name,
enum { WAITING_FUNCTIONS(X) INDEX_END, REPLACED_COUNT };
#undef X
static waiting_function *originals[REPLACED_COUNT];

INLINE long wait_in(enum activity activity, waiting_function *original, SIX_WORDS) {
  struct member *member = waitall_self ? waitall_self->member : NULL;
  if (!member) return original(a, b, c, d, e, f);
  enum activity before = member->activity;
  member_does(member, activity);
  long result = original(a, b, c, d, e, f);
  member->activity = before;
  member->runs_task = before != WORKING;
  return result;
}

#define WAIT_IN(name, activity) \
  static long wait_in_##name(SIX_WORDS) { return wait_in(activity, originals[INDEX_##name], a, b, c, d, e, f); }
#define BARRIER(name) WAIT_IN(name, WAITING)
#define LOCK(name) WAIT_IN(name, AT_LOCK)
BARRIERS(BARRIER)
LOCKS(LOCK)

/* Before GCC 4.9 a region was a call that starts it, the leader's own call of the body, and one that ends it.
 * This has a bit for each that is open, the innermost lowest, which is set if it is followed. */
static __thread uint64_t started __attribute__((tls_model("initial-exec")));

static long end_region(SIX_WORDS) {
  struct member *member = started & 1 && waitall_self ? waitall_self->member : NULL;
  started >>= 1;
  if (member) member_does(member, AT_EDGE);
  long result = originals[INDEX_END](a, b, c, d, e, f);
  if (member && member->depth) region_close(&member->regions[member->depth - 1]);
  return result;
}

static const struct {
  const char *name;
  waiting_function *ours;
} replacements[REPLACED_COUNT] = {
#define X(name) {#name, wait_in_##name},
    WAITING_FUNCTIONS(X)
#undef X
    {"GOMP_parallel_end", end_region}};

static atomic_bool is_any_refused;

static void overwrite(const void *place, uintptr_t value) {
  if (!waitall_overwrite(place, value)) is_any_refused = true;
}

static void replace_import(struct import import, void *unused) {
  (void)unused;
  for (size_t i = 0; i < REPLACED_COUNT; i++)
    if (originals[i] && *import.place == (void *)originals[i] && strcmp(import.name, replacements[i].name) == 0)
      overwrite(import.place, (uintptr_t)replacements[i].ours);
}

static int replace_imports(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size;
  struct link_map map = dynamic_map(object);
  waitall_visit_imports(&map, replace_import, unused);
  return 0;
}

/* The runtime's table of symbols serves the calls that the loader has yet to bind. Returns whether the waits of this
 * runtime are followed. */
static bool replace_waits(const struct link_map *runtime) {
  static const struct link_map *_Atomic chosen;
  static atomic_bool is_done;
  const struct link_map *earlier = NULL;
  if (!atomic_compare_exchange_strong(&chosen, &earlier, runtime))
    return is_done && !is_any_refused && dynamic_address(runtime, "GOMP_parallel_end") == (void *)end_region;
  for (size_t i = 0; i < REPLACED_COUNT; i++) {
    const ElfW(Sym) *symbol = dynamic_definition(runtime, replacements[i].name);
    if (!symbol || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC) continue;
    PUBLISH(originals[i], (waiting_function *)(runtime->l_addr + symbol->st_value));
    overwrite(&symbol->st_value, (uintptr_t)replacements[i].ours - runtime->l_addr);
  }
  dl_iterate_phdr(replace_imports, NULL);
  is_done = true;
  return !is_any_refused;
}

static struct link_map *map_of(const void *address) {
  Dl_info info;
  void *map;
  return dladdr1(address, &info, &map, RTLD_DL_LINKMAP) ? map : NULL;
}

struct search {
  const struct link_map *caller;
  const char *name;
  void *found;
};

static void look_behind(struct import import, void *data) {
  struct search *search = data;
  if (search->found || (strncmp(import.name, "GOMP_", 5) != 0 && strncmp(import.name, "omp_", 4) != 0)) return;
  const struct link_map *map = map_of(*import.place);
  if (map && map != search->caller && map->l_ld != _DYNAMIC) search->found = dynamic_address(map, search->name);
}

/* Returns the function that the loader would have given the body's object, were it not for ours. */
static void *find_function(const char *name, const void *body, bool is_linked) {
  struct search search = {map_of(body), name, NULL};
  /* What has joined the global scope since that object was bound does not count. */
  if (search.caller && !is_linked) waitall_visit_imports(search.caller, look_behind, &search);
  if (!search.found) search.found = dlsym(RTLD_NEXT, name);
  void *handle = search.found || !search.caller ? NULL : dlopen(search.caller->l_name, RTLD_LAZY | RTLD_NOLOAD);
  if (handle) {
    search.found = dlsym(handle, name);
    dlclose(handle);
  }
  return search.found && !is_in_preload(search.found) ? search.found : find_hidden(name);
}

/* Where one of our functions leads, for the bodies of one object or, if `object` is 0, of all. */
struct route {
  uintptr_t object;
  uint64_t unloads;
  opening_function *function;
  bool is_followed;
  const struct route *older;
};

struct entry {
  const char *name;
  bool only_starts;
  const struct route *_Atomic routes;
};

/* The runtime that the program was linked with comes first for every object. */
static const struct link_map *linked_runtime;

__attribute__((constructor)) static void find_linked_runtime(void) {
  for (const struct link_map *map = _r_debug.r_map; map && !linked_runtime; map = map->l_next)
    if (map->l_ld != _DYNAMIC && dynamic_definition(map, "GOMP_parallel_start")) linked_runtime = map;
}

RARE static struct route new_route(struct entry *entry, const void *body) {
  int saved = errno;
  process_start();
  bool was_at_own_work = at_own_work;
  at_own_work = true;
  objects_refresh();
  struct route route = {.unloads = waitall_process.unloads, .function = find_function(entry->name, body, linked_runtime)};
  if (!route.function) {
    waitall_warn("symbol lookup error: no loaded library defines ", entry->name);
    _exit(127); /* as the dynamic loader would have */
  }
  const struct link_map *runtime = map_of(route.function);
  /* LLVM's runtime has these functions too, and tells ompt.c of its regions. */
  if (waitall_process.active && runtime && !dynamic_definition(runtime, "__kmpc_fork_call"))
    route.is_followed = replace_waits(runtime) || !entry->only_starts;
  struct object object;
  if (runtime != linked_runtime && object_at((uintptr_t)body, &object)) route.object = object.start;
  struct route *kept = route.object || runtime == linked_runtime ? malloc(sizeof *kept) : NULL;
  if (kept) {
    route.older = entry->routes;
    *kept = route;
    entry->routes = kept; /* a route that another thread adds meanwhile is merely found again */
  }
  dlerror(); /* our failed lookups are not the program's */
  at_own_work = was_at_own_work;
  errno = saved;
  return route;
}

INLINE struct route route_of(struct entry *entry, const void *body) {
  const struct route *route = entry->routes;
  if (LIKELY(route && !route->object)) return *route;
  struct object object;
  if (route && object_at((uintptr_t)body, &object))
    for (; route && route->unloads == waitall_process.unloads; route = route->older)
      if (route->object == object.start) return *route;
  return new_route(entry, body);
}

static void run_body(void *value) {
  const struct region *region = value;
  struct member *member = region_enter(region);
  region->body(region->data);
  if (member) member_does(member, AT_EDGE);
}

static long open_region(struct entry *entry, struct caller caller, void (*body)(void *), void *data, void *reductions, SIX_WORDS) {
  struct route route = route_of(entry, body);
  struct region *region = route.is_followed ? region_open(caller, "libgomp") : NULL;
  if (entry->only_starts && route.is_followed) started = started << 1 | (region != NULL);
  if (!region) return route.function(body, data, a, b, c, d, e, f);
  SET_IF_CHANGED(region->reductions, reductions);
  SET_IF_CHANGED(region->body, body);
  SET_IF_CHANGED(region->data, data);
  long result = route.function(run_body, region, a, b, c, d, e, f);
  if (entry->only_starts) region_enter(region);
  else region_close(region);
  return result;
}

/* The last words may be beyond the caller's arguments. */
#define OPENING(function, starts, reductions)                                                  \
  EXPORTED opening_function function;                                                          \
  EARLY long function(void (*body)(void *), void *data, SIX_WORDS) {                           \
    static struct entry entry = {.name = #function, .only_starts = starts};                    \
    long result = open_region(&entry, CALLER(#function), body, data, reductions, a, b, c, d, e, f); \
    __asm__ volatile(""); /* a jump would give up the frame that CALLER names */               \
    return result;                                                                             \
  }
#define WHOLE(function) OPENING(function, false, NULL)
#define WHOLE_AND_START(function) WHOLE(function) OPENING(function##_start, true, NULL)

WHOLE_AND_START(GOMP_parallel)
WHOLE_AND_START(GOMP_parallel_sections)
WHOLE_AND_START(GOMP_parallel_loop_static)
WHOLE_AND_START(GOMP_parallel_loop_dynamic)
WHOLE_AND_START(GOMP_parallel_loop_guided)
WHOLE_AND_START(GOMP_parallel_loop_runtime)
WHOLE(GOMP_parallel_loop_nonmonotonic_dynamic)
WHOLE(GOMP_parallel_loop_nonmonotonic_guided)
WHOLE(GOMP_parallel_loop_nonmonotonic_runtime)
WHOLE(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
OPENING(GOMP_parallel_reductions, false, *(void **)data)
