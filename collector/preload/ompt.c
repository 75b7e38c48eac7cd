/* LLVM's and Intel's OpenMP runtimes report to one tool, by the OMPT interface of OpenMP 5.0. The numbers below are
 * that standard's; not every compiler has its header. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "definitions.h"
#include "dynamic.h"
#include "openmp.h"
#include "thread.h"

enum {
  ON_PARALLEL_BEGIN = 3, ON_PARALLEL_END = 4, ON_TASK_SCHEDULE = 6, ON_IMPLICIT_TASK = 7, ON_SYNC_REGION_WAIT = 16,
  ON_MUTEX_ACQUIRE = 26, ON_MUTEX_ACQUIRED = 27, ON_NEST_LOCK = 28,
};
enum { SCOPE_BEGIN = 1, TASK_INITIAL = 1, MUTEX_TEST_LOCK = 2, MUTEX_TEST_NEST_LOCK = 4, PARALLEL_LEAGUE = 0x40000000 };

/* What the runtime keeps for us: of a region, our own or NULL; of a task, what it did when it was suspended. */
union datum {
  uint64_t activity;
  struct region *region;
};

INLINE struct member *own_member(void) { return waitall_self ? waitall_self->member : NULL; }

static void set_activity(enum activity activity) {
  struct member *member = own_member();
  if (member) member_does(member, activity);
}

static void on_parallel_begin(union datum *task, const void *frame, union datum *parallel, unsigned threads, int flags) {
  (void)task, (void)frame, (void)threads;
  parallel->region = flags & PARALLEL_LEAGUE ? NULL : region_open(CALLER("__kmpc_fork_call"), "libomp");
}

static void on_parallel_end(union datum *parallel) {
  struct member *member = own_member();
  if (member && parallel->region && parallel->region->leader == member) region_close(parallel->region);
  else set_activity(WORKING);
}

static void on_implicit_task(int endpoint, union datum *parallel, union datum *task, unsigned threads, unsigned index, int flags) {
  (void)task, (void)threads, (void)index;
  if (flags & TASK_INITIAL) return;
  if (endpoint != SCOPE_BEGIN) set_activity(AT_EDGE);
  else if (parallel && parallel->region) region_enter(parallel->region);
  else set_activity(WORKING);
}

static void on_wait(int kind, int endpoint) {
  (void)kind;
  set_activity(endpoint == SCOPE_BEGIN ? WAITING : WORKING);
}

static void on_acquire(int kind) {
  if (kind != MUTEX_TEST_LOCK && kind != MUTEX_TEST_NEST_LOCK) set_activity(AT_LOCK);
}

static void on_acquired(void) { set_activity(WORKING); }

static void on_task_schedule(union datum *prior, int status, union datum *next) {
  (void)status;
  struct member *member = own_member();
  if (!member || !prior || !next) return;
  prior->activity = member->activity;
  member_does(member, (enum activity)next->activity);
}

static int initialize(void *(*look_up)(const char *name)) {
  static const struct {
    int event;
    void *function;
  } callbacks[] = {{ON_PARALLEL_BEGIN, on_parallel_begin}, {ON_PARALLEL_END, on_parallel_end},
                   {ON_IMPLICIT_TASK, on_implicit_task},   {ON_SYNC_REGION_WAIT, on_wait},
                   {ON_MUTEX_ACQUIRE, on_acquire},         {ON_MUTEX_ACQUIRED, on_acquired},
                   {ON_NEST_LOCK, on_acquired},            {ON_TASK_SCHEDULE, on_task_schedule}};
  int (*set)(int event, void *function) = look_up("ompt_set_callback");
  for (size_t i = 0; set && i < COUNT_OF(callbacks); i++) set(callbacks[i].event, callbacks[i].function);
  return set != NULL;
}

static void finalize(void) {}

struct tool {
  int (*initialize)(void *(*look_up)(const char *name));
  void (*finalize)(void);
  union datum datum;
};

EXPORTED struct tool *ompt_start_tool(unsigned version, const char *runtime);

/* Finds a tool that was loaded privately, along with the runtime. That has a function of this name too. */
static int find_private_tool(struct dl_phdr_info *object, size_t size, void *found) {
  (void)size;
  struct link_map map = dynamic_map(object);
  if (map.l_ld == _DYNAMIC) *(void **)found = NULL; /* one that comes before us has had its turn */
  else if (!*(void **)found && !dynamic_definition(&map, "__kmpc_fork_call")) *(void **)found = dynamic_address(&map, "ompt_start_tool");
  return 0;
}

/* Any other tool goes first. Given none, the runtime tries those that the user lists, and then ThreadSanitizer's. */
struct tool *ompt_start_tool(unsigned version, const char *runtime) {
  static struct tool ours = {initialize, finalize, {0}};
  int saved = errno;
  process_start();
  __typeof__(ompt_start_tool) *next = dlsym(RTLD_NEXT, __func__);
  if (!next) dl_iterate_phdr(find_private_tool, &next);
  struct tool *tool = next ? next(version, runtime) : NULL;
  const char *listed = getenv("OMP_TOOL_LIBRARIES");
  bool has_other = tool || (listed && listed[0]) || dlsym(RTLD_DEFAULT, "__tsan_init");
  if (waitall_process.active && has_other) waitall_note("OpenMP is not followed: ", "its runtime reports to another tool");
  dlerror(); /* our failed lookups are not the program's */
  errno = saved;
  return waitall_process.active && !has_other ? &ours : tool;
}
