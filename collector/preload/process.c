/* Starts and ends recording in a process. */
#include "process.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#include "clock.h"
#include "definitions.h"
#include "log.h"
#include "objects.h"
#include "pause.h"
#include "sampler.h"
#include "system.h"
#include "thread.h"

struct process waitall_process;
__thread volatile bool at_own_work;

static char settings[1024];

uint64_t waitall_setting(const char *key, uint64_t otherwise) {
  size_t length = strlen(key);
  for (const char *at = settings; at; at = strchr(at, ',')) {
    if (*at == ',') at++;
    if (strncmp(at, key, length) == 0 && at[length] == '=') return strtoull(at + length + 1, NULL, 10);
  }
  return otherwise;
}

void waitall_warn(const char *what, const char *detail) {
  const char *parts[] = {"waitall: ", what, detail, "\n"};
  struct iovec line[COUNT_OF(parts)];
  for (size_t i = 0; i < COUNT_OF(parts); i++) line[i] = (struct iovec){(void *)parts[i], strlen(parts[i])};
  syscall(SYS_writev, STDERR_FILENO, line, COUNT_OF(line));
}

void waitall_out_of_memory(void) {
  struct log_lock lock;
  log_lock(&lock);
  log_stop(WIRE_STOP_MEMORY, ENOMEM);
  log_unlock(&lock);
}

/* Launchers and their daemons inherit the preload, and are none of our business. */
static bool is_launcher(void) {
  static const char *const launchers[] = {"mpirun", "mpiexec", "orterun",    "orted", "prterun", "prted",
                                          "prte",   "srun",    "slurmstepd", "ssh",   "hydra_pmi_proxy"};
  const char *name = program_invocation_short_name;
  size_t length = strcspn(name, ".");
  for (size_t i = 0; i < COUNT_OF(launchers); i++)
    if (strlen(launchers[i]) == length && strncmp(name, launchers[i], length) == 0) return true;
  return false;
}

/* The child shares the parent's mapped log, and must not write to it. */
static void leave_log_to_parent(void) {
  waitall_process.active = false;
  process_changed();
  log_disown();
  thread_disown();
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
  log_prepare();
  definitions_prepare();
  objects_start();
  pthread_atfork(NULL, NULL, leave_log_to_parent);
  waitall_process.active = true;
  process_changed();
  pause_start();
  sampler_install();
  threads_start();
}

__attribute__((constructor)) void process_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int saved = errno;
  pthread_once(&once, start_once);
  errno = saved;
}

/* Other libraries' destructors may still call MPI after this, so recording goes on. */
__attribute__((destructor)) static void process_end(void) {
  if (!waitall_process.active) return;
  if (waitall_self) sampler_check(waitall_self);
  if (!log_is_open()) return;
  definitions_exit();
  waitall_flush();
}
