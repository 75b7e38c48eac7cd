#include "placement.h"

#include <stdlib.h>
#include <string.h>

#include "definitions.h"
#include "system.h"
#include "thread.h"

#define CGROUPS "/sys/fs/cgroup"

/* Under the log's lock. */
static struct cores all_cores;
static uint64_t threads, most_threads;
static char text[16384], path[PATH_MAX];

void placement_prepare(void) {
  all_cores = (struct cores){0};
  threads = most_threads = 0;
}

static bool read_cores(struct cores *cores) {
  *cores = (struct cores){0};
  return syscall(SYS_sched_getaffinity, 0, sizeof *cores, cores) > 0;
}

/* Programs and libraries bind threads after they start, and unbind them before they end. A majority vote, in which
 * each sample that differs cancels one that agrees, finds what held in between. */
void placement_sample(struct usual_cores *usual) {
  struct cores now;
  if (!read_cores(&now)) return;
  if (!usual->lead) usual->cores = now;
  if (memcmp(&now, &usual->cores, sizeof now) == 0) usual->lead++;
  else usual->lead--;
  usual->is_known = true;
}

void placement_restart(void) {
  struct log_lock lock;
  log_lock(&lock);
  if (waitall_self) {
    waitall_self->usual.lead = 0;
    placement_sample(&waitall_self->usual);
  }
  log_unlock(&lock);
}

static void add_cores(struct cores *to, const struct thread *thread) {
  for (size_t i = 0; !thread->is_of_mpi && thread->usual.is_known && i < COUNT_OF(to->bits); i++)
    to->bits[i] |= thread->usual.cores.bits[i];
}

void placement_add_thread(const struct thread *thread) {
  if (!thread->is_of_mpi && ++threads > most_threads) most_threads = threads;
}

void placement_remove_thread(const struct thread *thread) {
  threads -= !thread->is_of_mpi;
  add_cores(&all_cores, thread);
}

static char *read_text(const char *file) {
  system_read_line(file, text, sizeof text);
  return text;
}

static uint64_t peak_bytes(void) {
  const char *line = strstr(read_text("/proc/thread-self/status"), "\nVmHWM:");
  return line ? strtoull(strchr(line, ':') + 1, NULL, 10) * 1024 : 0;
}

/* The list is like "0-3,8". */
static uint64_t host_cores(void) {
  uint64_t count = 0;
  for (char *at = read_text("/sys/devices/system/cpu/online"); *at >= '0' && *at <= '9'; at += *at == ',') {
    uint64_t first = strtoull(at, &at, 10);
    count += *at == '-' ? strtoull(at + 1, &at, 10) - first + 1 : 1;
  }
  return count;
}

/* Sets the path to the folder of the cgroup that controls CPU time, and returns the length of its root, or 0. */
static size_t find_cgroup(void) {
  size_t root = 0;
  char *rest, *more;
  for (char *line = strtok_r(read_text("/proc/self/cgroup"), "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    char *controllers = strchr(line, ':'), *group = controllers ? strchr(++controllers, ':') : NULL;
    if (!group || strlen(group) > sizeof path - 64) continue;
    *group++ = 0;
    bool is_version_1 = false, is_version_2 = !*controllers;
    for (char *name = strtok_r(controllers, ",", &more); name; name = strtok_r(NULL, ",", &more)) is_version_1 |= strcmp(name, "cpu") == 0;
    if (!is_version_1 && !is_version_2) continue;
    root = (size_t)(stpcpy(path, is_version_1 ? CGROUPS "/cpu" : CGROUPS) - path);
    strcpy(path + root, group[0] == '/' && group[1] ? group : "");
    if (is_version_1) break;
  }
  return root;
}

static char *read_setting(size_t folder, const char *name) {
  strcpy(path + folder, name);
  read_text(path);
  path[folder] = 0;
  return text;
}

/* In thousandths of a core; 0 for none, which the files call "max" or -1. */
static uint64_t quota_of(size_t folder) {
  char *rest;
  long long quota = strtoll(read_setting(folder, "/cpu.max"), &rest, 10), period = strtoll(rest, NULL, 10);
  if (!text[0]) {
    quota = strtoll(read_setting(folder, "/cpu.cfs_quota_us"), NULL, 10);
    period = strtoll(read_setting(folder, "/cpu.cfs_period_us"), NULL, 10);
  }
  return quota > 0 && period > 0 ? (uint64_t)(quota * 1000 / period) : 0;
}

/* The tightest of the group's and its ancestors'. A container may see only the last of these, as its root. */
static void define_quota(void) {
  static char tightest[PATH_MAX];
  uint64_t least = 0;
  size_t root = find_cgroup();
  for (size_t folder = strlen(path); root && folder >= root; folder = (size_t)(strrchr(path, '/') - path)) {
    uint64_t quota = quota_of(folder);
    if (!quota || (least && quota > least)) continue;
    least = quota;
    strcpy(tightest, folder > root ? path + root : "/");
  }
  define_number(least);
  define_text(least ? tightest : "");
}

static bool has_core(const struct cores *cores, size_t core) { return cores->bits[core / 64] >> core % 64 & 1; }

static size_t count_cores(const struct cores *cores) {
  size_t count = 0;
  for (size_t i = 0; i < COUNT_OF(cores->bits); i++) count += (size_t)__builtin_popcountll(cores->bits[i]);
  return count;
}

void placement_define(void) {
  struct log_lock lock;
  log_lock(&lock);
  struct cores cores = all_cores;
  for (const struct thread *thread = threads_first(); thread; thread = thread->next) add_cores(&cores, thread);
  if (!count_cores(&cores)) read_cores(&cores);
  define_begin(WIRE_PLACEMENT);
  define_number(count_cores(&cores));
  for (size_t core = 0; core < MOST_CORES; core++)
    if (has_core(&cores, core)) define_number(core);
  define_number(host_cores());
  define_number(waitall_process.interval_ns ? most_threads : 0); /* threads are followed only for samples */
  define_number(peak_bytes());
  define_quota();
  define_end();
  log_unlock(&lock);
}
