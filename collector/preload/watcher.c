/* A signal would cut a sleep short, so a blocked thread is seen from outside: the kernel tells its pc and sp, and its
 * stack holds still. Its CPU clock then proves that it did not run meanwhile. off_cpu.c does the accounting.
 *
 * The watcher takes no signals and has descriptors of its own, so a program can tell it only by counting threads. */
#include "watcher.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/prctl.h>

#include "ancestors.h"
#include "definitions.h"
#include "next.h"
#include "objects.h"
#include "pause.h"
#include "python.h"
#include "sampler.h"
#include "task.h"

/* Rounds that take more CPU time than this come less often than the interval: by default, 0.4% of a core. */
#define ROUND_BUDGET_NS 40000u
/* The C library has every thread take this signal when one changes the user or group. */
#define SETXID_SIGNAL 33
/* A thread's tid is at most this far into what its pthread_t points to. */
#define TID_OFFSET_BOUND 1024
#define STACK_ROOM (256 << 10)

volatile bool watcher_has_run;
_Atomic uint64_t watcher_cpu_ns;

enum { STARTING, WATCHING, ENDING };

static struct {
  struct lock control; /* for starting and ending it */
  bool exists, is_refused, is_defined;
  pthread_t handle;
  pid_t tid;
  _Atomic uint32_t state;
  bool is_held; /* under threads_lock */
  bool was_paused;
  const char *_Atomic warning, *warning_detail;
} watcher;

static struct walk walk;
static __thread bool is_watcher __attribute__((tls_model("initial-exec")));

void watcher_prepare(void) {
  memset(&watcher, 0, sizeof watcher);
  watcher_has_run = false;
  watcher_cpu_ns = 0;
}

void watcher_define(void) {
  if (!watcher_has_run || watcher.is_defined) return;
  watcher.is_defined = true;
  define_begin(WIRE_WATCHED);
  define_end();
}

/* Returns the number of the thread for whose end one at this place waits, or 0. Needs the log's lock. */
static uint32_t awaited_at(const struct task_place *place) {
  const uintptr_t most_lock_states = 2;
  struct thread *other = place->futex_value > most_lock_states ? threads_first() : NULL;
  while (other && (uintptr_t)other->tid != place->futex_value) other = other->next;
  if (!other || place->futex - (uintptr_t)other->handle >= TID_OFFSET_BOUND) return 0;
  if (!other->number) thread_announce(other);
  return other->number;
}

/* A thread whose own write has stalled is passed over: waiting for it would keep others from starting and ending. */
static bool lock_thread(struct thread *thread) { return lock_await(&thread->lock, true); }

/* Takes the thread's lock, for writing samples, and releases the log's, so that a slow file holds up no other. */
static bool begin_writing(struct thread *thread, const struct log_lock *lock) {
  bool is_locked = lock_thread(thread);
  watcher_define();
  if (is_locked && thread->samples.at >= thread->samples.limit) thread_announce(thread);
  log_unlock(lock);
  return is_locked;
}

/* Returns false if that read more of the thread than the walk did, and it has run meanwhile. Needs the log's lock. */
static bool name_stack(struct thread *thread, struct sample *seen, uint64_t cpu_ns) {
  bool has_python = !seen->site && python_add_frames(&walk, thread->handle);
  seen->frame = openmp_sample(thread, seen->site ? NULL : &walk, &seen->team);
  return !(has_python || seen->team.leader) || clock_ns(thread->clock) == cpu_ns;
}

/* Adds the sleep in which the thread is, unless it leaves that too soon. */
static bool see_sleep(struct thread *thread, const struct task_place *place, uint64_t cpu_ns) {
  struct sample seen = {.time = clock_ticks(), .site = __atomic_load_n(&thread->site, __ATOMIC_RELAXED)};
  if (!seen.site) {
    if (*thread->at_own_work || (thread->busy && waitall_process.trace_mpi)) return false;
    unwind_blocked(&walk, thread->stack, place->pc, place->sp);
    if (!walk.depth) return false;
  }
  /* Once the thread wakes, it may unload what was on its stack. */
  if (!objects_hold()) return false;
  struct off_cpu_reading reading = off_cpu_read(thread);
  struct log_lock lock;
  log_lock(&lock);
  bool is_seen = reading.cpu_ns == cpu_ns && name_stack(thread, &seen, cpu_ns);
  objects_release();
  if (!is_seen) {
    log_unlock(&lock);
    return false;
  }
  seen.awaited = awaited_at(place);
  if (!begin_writing(thread, &lock)) return false;
  off_cpu_update(thread, reading, &seen);
  lock_release(&thread->lock);
  return true;
}

/* For a thread that has not run since it was seen asleep. It may have woken and be waiting for a core, though, which
 * is looked into before anything is written. */
static bool see_same_sleep(struct thread *thread) {
  struct off_cpu *account = &thread->off_cpu;
  uint64_t time = clock_ticks(), now_ns = clock_ns(CLOCK_MONOTONIC_RAW);
  if (!account->is_asleep || clock_ns(thread->clock) != account->read_cpu_ns) return false;
  if (openmp_is_outdated(thread, &account->sleep.team)) return false;
  struct task_place place;
  bool is_due = off_cpu_is_due(account, now_ns);
  if (is_due && task_find(thread->tid, &place) != TASK_BLOCKED) return true;
  if (is_due) {
    struct log_lock lock;
    log_lock(&lock);
    uint32_t awaited = account->sleep.awaited ? account->sleep.awaited : awaited_at(&place);
    if (!begin_writing(thread, &lock)) return true;
    account->sleep.awaited = awaited;
  } else if (!lock_thread(thread)) {
    return true;
  }
  if (account->is_asleep) {
    account->sleep.time = time;
    off_cpu_prolong(thread, now_ns);
    if (is_due) off_cpu_write_sleep(thread);
  }
  lock_release(&thread->lock);
  return true;
}

static void see_awake(struct thread *thread, bool is_skipped, uint64_t gap_ns) {
  struct off_cpu_reading reading = off_cpu_read(thread);
  if (!reading.cpu_ns || !lock_thread(thread)) return;
  if (is_skipped) off_cpu_skip(thread, reading);
  else off_cpu_update(thread, reading, NULL);
  bool is_stale = off_cpu_has_stale_sleep(&thread->off_cpu, gap_ns);
  lock_release(&thread->lock);
  if (!is_stale && (watcher.is_defined || !log_is_open())) return;
  struct log_lock lock;
  log_lock(&lock);
  watcher_define();
  if (is_stale && lock_thread(thread)) {
    if (!thread->number) thread_announce(thread);
    sampler_write_blocked(thread);
    lock_release(&thread->lock);
  }
  log_unlock(&lock);
}

/* Returns false if the thread has ended without our notice. */
static bool look_at(struct thread *thread, bool is_skipped, uint64_t gap_ns) {
  if (!thread->off_cpu.is_counted || (!is_skipped && see_same_sleep(thread))) return true;
  /* A short sleep may end during a walk from cold caches. The next then stands for it. */
  for (int tries = 0; tries < 2; tries++) {
    struct task_place place;
    uint64_t cpu_ns = clock_ns(thread->clock);
    enum task_state state = cpu_ns ? task_find(thread->tid, &place) : TASK_ENDED;
    if (state == TASK_ENDED) return false;
    if (is_skipped || state != TASK_BLOCKED) break;
    if (see_sleep(thread, &place, cpu_ns)) return true;
  }
  see_awake(thread, is_skipped, gap_ns);
  return true;
}

/* Returns false if there are threads, and all have ended without our notice. */
static bool look_at_all(uint64_t gap_ns) {
  /* The time between two looks counts if recording is on at the second. */
  bool is_skipped = is_paused() || watcher.was_paused, has_living = false, has_ended = false;
  watcher.was_paused = false;
  lock_take(&threads_lock);
  threads_rewind();
  for (struct thread *thread; !watcher.is_held && (thread = threads_next());) {
    thread->is_looked_at = true;
    if (look_at(thread, is_skipped, gap_ns)) has_living = true;
    else has_ended = true;
    thread->is_looked_at = false;
    lock_release(&threads_lock);
    lock_take(&threads_lock);
  }
  lock_release(&threads_lock);
  return has_living || !has_ended;
}

static void set_state(uint32_t state) {
  watcher.state = state;
  syscall(SYS_futex, &watcher.state, FUTEX_WAKE_PRIVATE, 1);
}

/* A look that is put off until the thread on our core blocks would find the first of its sleeps too often. */
static void ask_for_prompt_wakeups(void) {
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice_ns, deadline_ns, period_ns;
  } scheduling;
  prctl(PR_SET_TIMERSLACK, 1L);
  if (syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0) != 0 || scheduling.policy != SCHED_OTHER) return;
  scheduling.slice_ns = 100000;
  syscall(SYS_sched_setattr, 0, &scheduling, 0);
}

static void *watch(void *unused) {
  is_watcher = true;
  system_set_signals(~SIGNAL_BIT(SETXID_SIGNAL));
  watcher.tid = (pid_t)syscall(SYS_gettid);
  prctl(PR_SET_NAME, "waitall");
  set_state(task_keep_files() ? WATCHING : ENDING);
  ask_for_prompt_wakeups();
  uint64_t interval_ns = waitall_process.interval_ns, cpu_ns = 0, round_ns = 0, random = clock_ticks();
  while (watcher.state == WATCHING) {
    /* Random gaps keep the looks from beating against a loop. */
    uint64_t gap_ns = round_ns > ROUND_BUDGET_NS ? interval_ns * (round_ns / 1000) / (ROUND_BUDGET_NS / 1000) : interval_ns;
    random = hash_mix(random, cpu_ns);
    struct timespec rest = timespec_of(gap_ns / 2 + random % gap_ns);
    syscall(SYS_futex, &watcher.state, FUTEX_WAIT_PRIVATE, WATCHING, waitall_process.active ? &rest : NULL);
    if (watcher.state != WATCHING) break;
    /* Not by returning: the C library would run the program's exit handlers here. */
    if (waitall_process.active && !look_at_all(gap_ns)) syscall(SYS_exit, 0);
    uint64_t spent_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    cpu_ns += spent_ns;
    watcher_cpu_ns += spent_ns;
    /* A running mean, which one round that defines files or claims a chunk can only double. */
    uint64_t most_ns = 8 * (round_ns + ROUND_BUDGET_NS);
    round_ns = (7 * round_ns + (spent_ns < most_ns ? spent_ns : most_ns)) / 8;
  }
  return unused;
}

static void end_thread(void) {
  if (!watcher.exists) return;
  int cancelling;
  set_state(ENDING);
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
  pthread_join(watcher.handle, NULL);
  pthread_setcancelstate(cancelling, NULL);
  /* The kernel counts it for a little longer. */
  for (int tries = 0; tries < 1000 && syscall(SYS_tgkill, getpid(), watcher.tid, 0) == 0; tries++)
    syscall(SYS_nanosleep, &(struct timespec){0, 50000}, NULL);
  watcher.exists = false;
}

/* These sanitizers must know every thread, and would take what ours shares under its own locks for races. */
static bool is_under_strict_sanitizer(void) {
  extern void __tsan_init(void) __attribute__((weak));
  return __tsan_init || is_under_sanitizer();
}

/* The program's thread-local data comes out of every stack, and may leave next to nothing of the default size. */
static bool create_thread(void) {
  pthread_attr_t attributes;
  size_t size = 0;
  if (pthread_attr_init(&attributes) != 0) return false;
  pthread_attr_getstacksize(&attributes, &size);
  bool is_created = pthread_attr_setstacksize(&attributes, size + STACK_ROOM) == 0 &&
                    NEXT(pthread_create)(&watcher.handle, &attributes, watch, NULL) == 0;
  pthread_attr_destroy(&attributes);
  return is_created;
}

static void start_thread(void) {
  char line[8];
  if (watcher.exists || watcher.is_refused) return;
  if (!watcher_has_run) {
    system_read_line("/proc/self/stat", line, sizeof line);
    watcher.is_refused = !line[0] || is_under_strict_sanitizer();
    watcher.was_paused = pause_has_occurred();
  }
  watcher.state = STARTING;
  if (watcher.is_refused || !create_thread()) return;
  watcher.exists = true;
  /* Until then it may hold copies of descriptors, which would keep the program's pipes open. */
  while (watcher.state == STARTING) syscall(SYS_futex, &watcher.state, FUTEX_WAIT_PRIVATE, STARTING, NULL);
  watcher.is_refused = watcher.state == ENDING;
  if (watcher.is_refused) end_thread();
  else watcher_has_run = true;
}

static void control(void (*change)(void)) {
  struct own_work work = own_work_begin();
  /* A thread that changes the user holds a lock that starting and joining need, until all have taken the signal. */
  system_set_signals(~SIGNAL_BIT(SETXID_SIGNAL));
  lock_take(&watcher.control);
  change();
  lock_release(&watcher.control);
  own_work_end(work);
}

void watcher_start(void) {
  if (waitall_process.active && waitall_process.interval_ns && process_is_own()) control(start_thread);
}

static void end_if_alone(void) {
  lock_take(&threads_lock);
  bool is_alone = !threads_first();
  lock_release(&threads_lock);
  if (is_alone) end_thread();
}

void watcher_leave(void) { control(end_if_alone); }

void watcher_hold(bool is_held) {
  lock_take(&threads_lock);
  watcher.is_held = is_held;
  lock_release(&threads_lock);
  const char *warning = atomic_exchange(&watcher.warning, NULL);
  if (warning) waitall_warn(warning, watcher.warning_detail);
}

bool watcher_keeps_warning(const char *what, const char *detail) {
  if (!is_watcher) return false;
  watcher.warning_detail = detail;
  watcher.warning = what;
  return true;
}

static bool is_shell(void) {
  static const char *const shells[] = {"sh", "bash", "dash", "zsh", "ksh", "csh", "tcsh", "fish", "env"};
  char name[64];
  long length = readlink("/proc/self/exe", name, sizeof name - 1);
  name[length > 0 ? length : 0] = 0;
  const char *slash = strrchr(name, '/');
  for (size_t i = 0; slash && i < COUNT_OF(shells); i++)
    if (strcmp(slash + 1, shells[i]) == 0) return true;
  return false;
}

/* The many short children of a script are spared a thread. Any process gets one when it calls MPI or starts its own. */
__attribute__((constructor)) static void start_if_needed(void) {
  int saved = errno;
  process_start();
  if (waitall_process.active && (dlsym(RTLD_NEXT, "PMPI_Init") || (!ancestors.count && !is_shell()))) watcher_start();
  dlerror(); /* our failed lookups are not the program's */
  errno = saved;
}

/* The kernel refuses some changes of namespace to a process with a second thread. */
static bool step_aside(void) {
  if (!watcher.exists || !process_is_own()) return false;
  control(end_thread);
  return true;
}

EXPORTED int unshare(int flags) {
  bool has_left = step_aside();
  int result = NEXT(unshare)(flags);
  if (has_left) watcher_start();
  return result;
}

EXPORTED int setns(int file, int type) {
  bool has_left = step_aside();
  int result = NEXT(setns)(file, type);
  if (has_left) watcher_start();
  return result;
}

/* A new watcher has the caller's capabilities. The C library aborts if a change of user or group succeeds in only some threads. */
EXPORTED int capset(void *header, const void *data) {
  bool has_left = step_aside();
  int result = NEXT(capset)(header, data);
  if (has_left) watcher_start();
  return result;
}
