/* Starts and ends recording in a process. */
#include "process.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "ancestors.h"
#include "clock.h"
#include "definitions.h"
#include "folder.h"
#include "frames.h"
#include "log.h"
#include "objects.h"
#include "openmp.h"
#include "pause.h"
#include "sampler.h"
#include "signal_mask.h"
#include "system.h"
#include "thread.h"
#include "watcher.h"

struct process waitall_process;
__thread volatile bool at_own_work;

static char settings[LONGEST_SETTINGS];
static pid_t own_pid; /* 0 unless recording has started */

bool process_is_own(void) { return !own_pid || own_pid == getpid(); }

struct own_work own_work_begin(void) {
  struct own_work work = {system_block_signals(), errno, at_own_work};
  at_own_work = true;
  return work;
}

void own_work_end(struct own_work work) {
  system_set_signals(work.signals);
  at_own_work = work.was_at_own_work;
  errno = work.saved_errno;
}

uint64_t waitall_setting(const char *key, uint64_t otherwise) {
  size_t length = strlen(key);
  for (const char *at = settings; at; at = strchr(at, ',')) {
    if (*at == ',') at++;
    if (strncmp(at, key, length) == 0 && at[length] == '=') return strtoull(at + length + 1, NULL, 10);
  }
  return otherwise;
}

/* Near the limit on file size, a warning would raise SIGXFSZ, or take the room that the program's own output needs. */
static bool stderr_has_room(void) {
  const uint64_t plenty = 1u << 20;
  struct rlimit limit;
  struct stat status;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || fstat(STDERR_FILENO, &status) != 0 || !S_ISREG(status.st_mode)) return true;
  off_t offset = lseek(STDERR_FILENO, 0, SEEK_CUR);
  return (uint64_t)(offset > status.st_size ? offset : status.st_size) + plenty <= limit.rlim_cur;
}

void waitall_warn(const char *what, const char *detail) {
  if (watcher_keeps_warning(what, detail)) return;
  const char *parts[] = {"waitall: ", what, detail, "\n"};
  struct iovec line[COUNT_OF(parts)];
  for (size_t i = 0; i < COUNT_OF(parts); i++) line[i] = (struct iovec){(void *)parts[i], strlen(parts[i])};
  struct own_work work = own_work_begin();
  bool had_sigpipe = system_is_pending(SIGPIPE);
  if (stderr_has_room() && syscall(SYS_writev, STDERR_FILENO, line, COUNT_OF(line)) < 0 && errno == EPIPE && !had_sigpipe)
    system_discard_signal(SIGPIPE);
  own_work_end(work);
}

void waitall_out_of_memory(void) {
  struct own_work work = own_work_begin();
  log_stop(WIRE_STOP_MEMORY, ENOMEM);
  own_work_end(work);
}

/* Launchers and their daemons inherit the preload, and are none of our business. */
static bool is_launcher(void) {
  static const char *const launchers[] = {"mpirun", "mpiexec", "orterun",    "orted", "prterun",         "prted",
                                          "prte",   "srun",    "slurmstepd", "ssh",   "hydra_pmi_proxy", "hydra_bstrap_proxy"};
  const char *name = program_invocation_short_name;
  size_t length = strcspn(name, ".");
  for (size_t i = 0; i < COUNT_OF(launchers); i++)
    if (strlen(launchers[i]) == length && strncmp(name, launchers[i], length) == 0) return true;
  return false;
}

static void prepare_log(void) {
  own_pid = getpid();
  log_prepare();
  definitions_prepare();
  sampler_prepare();
  watcher_prepare();
  placement_prepare();
  pause_prepare();
}

/* The child shares the parent's mapped chunks, and must not write to them. Other threads may have been anywhere in
 * our code, so all that they could have been changing starts afresh. */
static void start_child(void) {
  struct own_work work = own_work_begin();
  ancestors_add((uint32_t)own_pid);
  waitall_process.has_parents_mpi |= waitall_process.has_rank || (waitall_self && waitall_self->busy);
  prepare_log();
  frames_forget();
  openmp_forget();
  waitall_process.unloads++; /* so that threads forget their stacks' sites */
  process_changed();
  threads_restart();
  own_work_end(work);
  if (waitall_self) signal_mask_take_over();
  else waitall_adopt_thread();
}

static void start_once(void) {
  const char *experiment = getenv("WAITALL_EXPERIMENT"), *chosen = getenv("WAITALL_SETTINGS");
  if (!experiment || !chosen || is_launcher()) return;
  if (strlen(experiment) >= sizeof waitall_process.experiment || strlen(chosen) >= sizeof settings) return;
  strcpy(waitall_process.experiment, experiment);
  strcpy(settings, chosen);
  waitall_process.trace_mpi = waitall_setting("mpi", 1);
  waitall_process.interval_ns = waitall_setting("interval_ns", 0);

  clock_start();
  ancestors_start(settings);
  folder_prepare();
  definitions_start();
  objects_start();
  pause_start();
  prepare_log();
  pthread_atfork(NULL, NULL, start_child);
  at_quick_exit(process_end);
  waitall_process.active = true;
  process_changed();
  sampler_install();
  threads_start();
}

__attribute__((constructor)) void process_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int saved = errno;
  pthread_once(&once, start_once);
  errno = saved;
}

static void complete_log(void *value) {
  enum ending ending = *(enum ending *)value;
  watcher_hold(ending != END_FAILED);
  bool has_log = log_is_open() || (ending != END_FAILED && sampler_needs_log());
  if (!has_log && waitall_process.active) sampler_tally();
  if (!has_log && !log_is_open()) return;
  if (waitall_process.active && ending != END_FAILED) {
    sampler_end();
    placement_define();
  }
  if (waitall_process.active && ending != END_FORCED) definitions_exit(ending == END_FAILED);
  waitall_flush();
}

void process_note_ending(enum ending ending) {
  if (own_pid != getpid()) return;
  struct own_work work = own_work_begin();
  signal_stack_call(complete_log, &ending);
  own_work_end(work);
}

/* Other libraries' destructors may still call MPI after this. */
__attribute__((destructor)) void process_end(void) { process_note_ending(END_IN_ORDER); }
