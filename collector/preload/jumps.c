#include "jumps.h"

#include <dlfcn.h>

#include "machine.h"

void (*leave_calls)(struct thread *thread, uintptr_t sp);

extern int save_registers(uintptr_t *buffer) __asm__("_setjmp") __attribute__((returns_twice));

/* The C library disguises saved pointers with one secret, which a buffer of our own gives away. */
OUT_OF_LINE static uintptr_t sp_of(const uintptr_t *target) {
  uintptr_t own[64];
  save_registers(own);
  return machine_saved_sp(target) ^ machine_saved_sp(own) ^ machine_sp();
}

/* A fortified jump from a signal stack is allowed only if the kernel knows that stack, and it knows only ours. */
static void jump_unchecked(void *target, int value);

/* The C library's declarations are avoided, since fortification renames them. */
#define INTERPOSE_JUMP(name)                                                                        \
  static void (*next_##name)(void *, int);                                                          \
  __attribute__((constructor)) static void find_##name(void) {                                      \
    next_##name = (void (*)(void *, int))dlsym(RTLD_NEXT, #name);                                   \
  }                                                                                                 \
  EXPORTED void jump_##name(void *target, int value) __asm__(#name);                                \
  void jump_##name(void *target, int value) {                                                       \
    if (waitall_self && waitall_self->busy) leave_calls(waitall_self, sp_of(target));               \
    at_own_work = false;                                                                            \
    if (signal_stack_is_programs(machine_sp())) return jump_unchecked(target, value);               \
    if (!next_##name) find_##name();                                                                \
    next_##name(target, value);                                                                     \
  }

INTERPOSE_JUMP(longjmp)
INTERPOSE_JUMP(_longjmp)
INTERPOSE_JUMP(siglongjmp)
INTERPOSE_JUMP(__longjmp_chk)

static void jump_unchecked(void *target, int value) {
  if (!next_siglongjmp) find_siglongjmp();
  next_siglongjmp(target, value);
}
