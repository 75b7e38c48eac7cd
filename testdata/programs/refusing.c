/* Preloaded, it stands for a system that will not let the collector change the protection of a page.
 * Others may, since Open MPI cannot start without. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int mprotect(void *address, size_t size, int protection) {
  Dl_info caller, library;
  if (dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, "waitall-preload") && dladdr(address, &library)) {
    errno = EACCES;
    return -1;
  }
  return (int)syscall(SYS_mprotect, address, size, protection);
}
