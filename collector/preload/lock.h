/* A lock whose waiters sleep. Its holder must have all signals blocked, so that no handler meets it half-way. */
#pragma once

#include <linux/futex.h>

#include "clock.h"
#include "system.h"

enum { LOCK_FREE, LOCK_HELD, LOCK_AWAITED };

/* Only a holder that waits for a file system or a core keeps a lock for longer. */
#define LOCK_STUCK_NS 2000000

struct lock {
  _Atomic uint32_t state;
  _Atomic uint64_t taken_ns;
};

INLINE bool lock_try(struct lock *lock) {
  uint32_t expected = LOCK_FREE;
  return atomic_compare_exchange_strong(&lock->state, &expected, LOCK_HELD);
}

/* Returns false only if it may give up and the holder is stuck. */
static inline bool lock_await(struct lock *lock, bool may_give_up) {
  static const struct timespec patience = {0, LOCK_STUCK_NS};
  if (!lock_try(lock)) {
    while (atomic_exchange(&lock->state, LOCK_AWAITED) != LOCK_FREE) {
      uint64_t taken_ns = lock->taken_ns;
      if (may_give_up && taken_ns && clock_ns(CLOCK_MONOTONIC) >= taken_ns + LOCK_STUCK_NS) return false;
      syscall(SYS_futex, &lock->state, FUTEX_WAIT_PRIVATE, LOCK_AWAITED, may_give_up ? &patience : NULL);
    }
  }
  lock->taken_ns = clock_ns(CLOCK_MONOTONIC);
  return true;
}

INLINE void lock_take(struct lock *lock) { lock_await(lock, false); }

INLINE void lock_release(struct lock *lock) {
  lock->taken_ns = 0;
  if (atomic_exchange(&lock->state, LOCK_FREE) == LOCK_AWAITED) syscall(SYS_futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
}
