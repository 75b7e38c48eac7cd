#include "task.h"

#include <dirent.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "system.h"

enum task_file { SCHEDSTAT, SYSCALL, STATUS, TASK_FILES };

/* Opening one takes several times as long as reading it. */
static struct kept_file {
  pid_t tid;
  int file;
} kept[64][TASK_FILES];
static __thread bool keeps_files __attribute__((tls_model("initial-exec")));

static bool close_inherited(void) {
  _Alignas(struct dirent64) char entries[2048];
  int folder = system_open("/proc/thread-self/fd", O_RDONLY | O_DIRECTORY);
  if (folder < 0) return false;
  for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (const char *at = entries; at < entries + size; at += ((const struct dirent64 *)at)->d_reclen) {
      const char *name = at + offsetof(struct dirent64, d_name);
      if (name[0] != '.' && atoi(name) != folder) system_close(atoi(name));
    }
  }
  system_close(folder);
  return true;
}

bool task_keep_files(void) {
  enum { CLOSE_RANGE = 436, UNSHARING = 2 }; /* since Linux 5.9, and so not in every header */
  memset(kept, 0, sizeof kept);
  return keeps_files = syscall(CLOSE_RANGE, 0u, ~0u, UNSHARING) == 0 || (syscall(SYS_unshare, CLONE_FILES) == 0 && close_inherited());
}

static int open_file(pid_t tid, enum task_file which) {
  static const char *const names[] = {[SCHEDSTAT] = "/schedstat", [SYSCALL] = "/syscall", [STATUS] = "/status"};
  char path[64], digits[12] = "", *first = digits + sizeof digits - 1;
  for (; tid; tid /= 10) *--first = (char)('0' + tid % 10);
  strcpy(stpcpy(stpcpy(path, "/proc/self/task/"), first), names[which]);
  return system_open(path, O_RDONLY);
}

static bool read_text(int file, char *text, size_t size) {
  long length = file < 0 ? 0 : syscall(SYS_pread64, file, text, size - 1, 0L);
  text[length > 0 ? length : 0] = 0;
  return length > 0;
}

/* Under a low limit, the log must still find a descriptor. */
static bool can_spare(int file) {
  struct rlimit limit;
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)file < limit.rlim_cur / 2;
}

static bool read_file(pid_t tid, enum task_file which, char *text, size_t size) {
  struct kept_file *slot = keeps_files ? &kept[(size_t)tid % COUNT_OF(kept)][which] : NULL;
  if (slot && slot->tid) {
    if (slot->tid == tid && read_text(slot->file, text, size)) return true;
    system_close(slot->file);
    slot->tid = 0;
  }
  int file = open_file(tid, which);
  bool is_read = read_text(file, text, size);
  if (slot && is_read && can_spare(file)) *slot = (struct kept_file){tid, file};
  else if (file >= 0) system_close(file);
  return is_read;
}

uint64_t task_delay_ns(pid_t tid) {
  char text[80];
  const char *second = read_file(tid, SCHEDSTAT, text, sizeof text) ? strchr(text, ' ') : NULL;
  return second ? strtoull(second, NULL, 10) : 0;
}

uint64_t task_sleeps(pid_t tid) {
  static const char key[] = "\nvoluntary_ctxt_switches:";
  char text[8192];
  const char *line = read_file(tid, STATUS, text, sizeof text) ? strstr(text, key) : NULL;
  return line ? strtoull(line + strlen(key), NULL, 10) : UINT64_MAX;
}

/* The file has "running", or a call's number, six arguments, sp and pc; or, as in a page fault, -1, sp and pc. */
enum task_state task_find(pid_t tid, struct task_place *place) {
  char text[256], *at = text;
  if (!read_file(tid, SYSCALL, text, sizeof text) || text[0] == 'r') return TASK_UNSEEN;
  long call = strtol(at, &at, 10);
  uintptr_t arguments[6] = {0};
  for (size_t i = 0; call >= 0 && i < COUNT_OF(arguments); i++) arguments[i] = strtoull(at, &at, 16);
  int operation = (int)arguments[1] & FUTEX_CMD_MASK;
  bool is_on_futex = call == SYS_futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET);
  place->futex = is_on_futex ? arguments[0] : 0;
  place->futex_value = is_on_futex ? (uint32_t)arguments[2] : 0;
  place->sp = strtoull(at, &at, 16);
  place->pc = strtoull(at, &at, 16);
  return place->sp ? TASK_BLOCKED : TASK_ENDED;
}
