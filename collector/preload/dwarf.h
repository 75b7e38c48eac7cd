/* Readers of DWARF's number encodings. Each moves its cursor past what it read. */
#pragma once

#include <string.h>

#include "base.h"

INLINE uint64_t dwarf_unsigned(const uint8_t **at) {
  uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    uint8_t byte = *(*at)++;
    if (shift < 64) value |= (uint64_t)(byte & 0x7f) << shift;
    if (!(byte & 0x80)) return value;
  }
}

INLINE int64_t dwarf_signed(const uint8_t **at) {
  const uint8_t *start = *at;
  uint64_t value = dwarf_unsigned(at);
  size_t bits = 7 * (size_t)(*at - start);
  if (bits < 64 && ((*at)[-1] & 0x40)) value |= UINT64_MAX << bits;
  return (int64_t)value;
}

INLINE uint64_t dwarf_fixed(const uint8_t **at, size_t size) {
  uint64_t value = 0;
  memcpy(&value, *at, size);
  *at += size;
  return value;
}

INLINE int64_t dwarf_fixed_signed(const uint8_t **at, size_t size) {
  size_t unused = 64 - 8 * size;
  return (int64_t)(dwarf_fixed(at, size) << unused) >> unused;
}
