/* Reads memory that may not be there. The kernel reads for us, a block at a time. */
#pragma once

#include <sys/uio.h>

#include "machine.h"
#include "system.h"

struct peephole {
  uintptr_t safe_from, safe_to; /* what is sure to be mapped, and is read directly */
  uintptr_t block;              /* the address of the copy, or 0 */
  uint8_t copy[1024];
};

INLINE void peephole_open(struct peephole *hole, uintptr_t safe_from, uintptr_t safe_to) {
  hole->safe_from = safe_from;
  hole->safe_to = safe_to;
  hole->block = 0;
}

/* Returns where to read the byte or the aligned word at this address, or NULL. */
static inline const void *peek(struct peephole *hole, uintptr_t address) {
  if (address >= hole->safe_from && address < hole->safe_to) return (const void *)address;
  uintptr_t block = address & -sizeof hole->copy;
  if (block != hole->block) {
    struct iovec to = {hole->copy, sizeof hole->copy}, from = {(void *)block, sizeof hole->copy};
    /* By the thread's own number, since the main thread may have ended. */
    hole->block = syscall(SYS_process_vm_readv, syscall(SYS_gettid), &to, 1, &from, 1, 0) == sizeof hole->copy ? block : 0;
  }
  return hole->block ? hole->copy + (address - block) : NULL;
}

__attribute__((no_sanitize_address)) static inline bool peek_word(struct peephole *hole, uintptr_t address, uintptr_t *word) {
  const uintptr_t *place = address % sizeof *word ? NULL : peek(hole, address);
  if (place) *word = *place;
  return place;
}
