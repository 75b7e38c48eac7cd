/* Preloaded, it stands for a system that lets nobody make a library's read-only pages writable. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int mprotect(void *address, size_t size, int protection) {
  Dl_info library;
  if (!(protection & PROT_WRITE) || !dladdr(address, &library)) return (int)syscall(SYS_mprotect, address, size, protection);
  errno = EACCES;
  return -1;
}
