/* An error handler may leave an MPI call by longjmp. Unnoticed, every later call would seem to be
 * nested in that one, and go unrecorded. */
#include <dlfcn.h>

#include "thread.h"

/* The C library's declarations are avoided, since fortification renames them. */
#define INTERPOSE_JUMP(name)                                                                        \
  static void (*next_##name)(void *, int);                                                          \
  __attribute__((constructor)) static void find_##name(void) {                                      \
    next_##name = (void (*)(void *, int))dlsym(RTLD_NEXT, #name);                                   \
  }                                                                                                 \
  EXPORTED void jump_##name(void *target, int value) __asm__(#name);                                \
  void jump_##name(void *target, int value) {                                                       \
    if (waitall_self && waitall_self->busy) waitall_self->has_jumped = true;                        \
    at_own_work = false;                                                                            \
    if (!next_##name) find_##name();                                                                \
    next_##name(target, value);                                                                     \
  }

INTERPOSE_JUMP(longjmp)
INTERPOSE_JUMP(_longjmp)
INTERPOSE_JUMP(siglongjmp)
INTERPOSE_JUMP(__longjmp_chk)
