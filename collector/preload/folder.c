/* The folder is known by a file that no other has: the log itself, or before that the experiment's marker. */
#include "folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "process.h"
#include "system.h"

static char logs[PATH_MAX + 8], parent[PATH_MAX + 1], marker[24];
/* The kernel's link to the marker, which follows it through renames and needs no open descriptor. */
static char marker_link[64];

void folder_prepare(void) {
  snprintf(logs, sizeof logs, "%s/logs", waitall_process.experiment);
  const char *slash = strrchr(waitall_process.experiment, '/');
  if (slash) memcpy(parent, waitall_process.experiment, (size_t)(slash - waitall_process.experiment) + 1);
  uint64_t id = waitall_setting("id", 0);
  strcpy(marker, ".");
  if (!id) return;
  snprintf(marker, sizeof marker, ".%llu", (unsigned long long)id);
  int file = folder_open(marker, O_RDONLY);
  if (file < 0) return;
  size_t size = (size_t)getpagesize();
  uintptr_t start = (uintptr_t)syscall(SYS_mmap, NULL, size, (long)PROT_NONE, (long)MAP_PRIVATE, (long)file, 0L);
  snprintf(marker_link, sizeof marker_link, "/proc/self/map_files/%lx-%lx", start, start + size);
  system_close(file);
}

static int open_in(int base, const char *path, const char *name, int flags) {
  int folder = system_open_at(base, path, O_PATH | O_DIRECTORY), file = -1;
  if (folder < 0) return -1;
  if (!(flags & O_CREAT) || syscall(SYS_faccessat, folder, marker, F_OK) == 0) file = system_open_at(folder, name, flags);
  system_close(folder);
  return file;
}

static bool is_elsewhere(int file) { return file < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ESTALE); }

RARE static int open_by_link(const char *name, int flags) {
  char path[PATH_MAX];
  long length = syscall(SYS_readlinkat, AT_FDCWD, marker_link, path, sizeof path);
  char *slash = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
  if (!slash) return errno = ENOENT, -1;
  *slash = 0;
  return open_in(AT_FDCWD, path, name, flags);
}

/* For a process that started after the renaming, or on another host. */
RARE static int open_beside(const char *name, int flags) {
  _Alignas(struct dirent64) char entries[2048];
  char path[NAME_MAX + 8];
  int folder = system_open(parent, O_RDONLY | O_DIRECTORY), file = -1;
  for (long size; file < 0 && (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (const char *at = entries; file < 0 && at < entries + size; at += ((const struct dirent64 *)at)->d_reclen) {
      strcpy(stpcpy(path, at + offsetof(struct dirent64, d_name)), "/logs");
      file = open_in(folder, path, name, flags);
    }
  }
  if (folder >= 0) system_close(folder);
  errno = ENOENT;
  return file;
}

bool folder_tally(size_t count, size_t goal) {
  static char zeros[1024];
  struct rlimit limit;
  if (count > sizeof zeros || (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < 1u << 20)) return false;
  int file = count ? folder_open(marker, O_WRONLY | O_APPEND) : -1;
  if (file < 0) return false;
  bool has_added = (size_t)lseek(file, 0, SEEK_END) < goal && syscall(SYS_write, file, zeros, count) > 0;
  bool has_reached = has_added && (size_t)lseek(file, 0, SEEK_CUR) >= goal;
  system_close(file);
  return has_reached;
}

int folder_open(const char *name, int flags) {
  int file = open_in(AT_FDCWD, logs, name, flags);
  bool is_marked = marker[1];
  if (is_marked && is_elsewhere(file)) file = open_by_link(name, flags);
  if (is_marked && is_elsewhere(file)) file = open_beside(name, flags);
  return file;
}
