/* System calls for code that may run in a signal handler. They bypass the C library, whose
 * versions are cancellation points and may be interposed. Failures return -1 and set errno. */
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base.h"

INLINE int system_open_at(int folder, const char *path, int flags) {
  return (int)syscall(SYS_openat, folder, path, flags | O_CLOEXEC, 0666);
}

INLINE int system_open(const char *path, int flags) { return system_open_at(AT_FDCWD, path, flags); }

INLINE void system_close(int file) { syscall(SYS_close, file); }

INLINE long system_read(int file, void *data, size_t size) { return syscall(SYS_read, file, data, size); }

/* Returns NULL on failure. MPI libraries hook the usual mapping functions, and take locks in them. */
INLINE void *system_map(size_t size, long flags, long file, uint64_t offset) {
  long memory = syscall(SYS_mmap, NULL, size, (long)(PROT_READ | PROT_WRITE), flags, file, offset);
  return memory == -1 ? NULL : (void *)memory;
}

INLINE void system_unmap(void *memory, size_t size) { syscall(SYS_munmap, memory, size); }

/* Returns zeroed memory that costs nothing until it is touched, or NULL. */
INLINE void *system_allocate(size_t size) { return system_map(size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0); }

/* Reads the first line of a small file; the line is empty if there is no such file. */
INLINE void system_read_line(const char *path, char *line, size_t size) {
  int file = system_open(path, O_RDONLY);
  long length = file < 0 ? 0 : system_read(file, line, size - 1);
  if (file >= 0) system_close(file);
  if (length > 0 && line[length - 1] == '\n') length--;
  line[length > 0 ? length : 0] = 0;
}

/* The kernel's sets of signals. */
#define SIGNAL_BIT(signal) ((uint64_t)1 << ((signal) - 1))

/* Returns the mask as it was. */
INLINE uint64_t system_change_signals(int how, uint64_t signals) {
  uint64_t before = 0;
  syscall(SYS_rt_sigprocmask, how, &signals, &before, sizeof signals);
  return before;
}

INLINE uint64_t system_block_signals(void) { return system_change_signals(SIG_SETMASK, UINT64_MAX); }

INLINE void system_set_signals(uint64_t mask) { system_change_signals(SIG_SETMASK, mask); }

INLINE bool system_is_pending(int signal) {
  uint64_t pending = 0;
  syscall(SYS_rt_sigpending, &pending, sizeof pending);
  return pending & SIGNAL_BIT(signal);
}

/* Takes a blocked signal if it is pending. */
INLINE void system_discard_signal(int signal) {
  syscall(SYS_rt_sigtimedwait, &(uint64_t){SIGNAL_BIT(signal)}, NULL, &(struct timespec){0}, sizeof(uint64_t));
}
