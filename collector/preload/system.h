/* System calls for code that may run in a signal handler. They bypass the C library, whose
 * versions are cancellation points and may be interposed. Failures return -1 and set errno. */
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base.h"

INLINE int system_open(const char *path, int flags) {
  return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
}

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
