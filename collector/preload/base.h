/* What every file of the collector needs. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "wire.h"

/* Everything else is hidden, so that no name of ours can replace one of the program's. */
#define EXPORTED __attribute__((visibility("default")))
/* Lets busy code reach a variable of another file directly. */
#define HIDDEN __attribute__((visibility("hidden")))
#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
#define RARE __attribute__((cold, noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Makes earlier stores visible, to a reader of the log or after a kill, before this one. */
#define PUBLISH(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)

INLINE uint64_t hash_mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15u;
  return hash ^ (hash >> 29);
}

INLINE uint64_t hash_text(const char *text) {
  uint64_t hash = 1;
  while (*text) hash = hash_mix(hash, (unsigned char)*text++);
  return hash;
}
