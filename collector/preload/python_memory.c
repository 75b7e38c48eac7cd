#include "python_memory.h"

#include <string.h>

#include "peek.h"

/* Several, since reading goes to and fro between frames, code and strings. */
static struct peephole holes[64];

struct python_reader python_reader_start(int version, struct walk *walk) {
  for (size_t i = 0; i < COUNT_OF(holes); i++) peephole_open(&holes[i], 0, 0);
  return (struct python_reader){version, &python_layouts[version], walk, UINTPTR_MAX, false};
}

uint64_t python_read(struct python_reader *reader, uintptr_t address, size_t size) {
  struct peephole *hole = &holes[hash_mix(0, address / sizeof holes->copy) % COUNT_OF(holes)];
  const void *copy = reader->failed || address & (size - 1) ? NULL : peek(hole, address);
  uint64_t value = 0;
  if (copy) memcpy(&value, copy, size);
  else reader->failed = true;
  return value;
}

uint64_t python_witness(struct python_reader *reader, uintptr_t address, size_t size) {
  uintptr_t word = address & -sizeof word;
  add_witness(reader->walk, word, python_read(reader, word, sizeof word));
  return python_read(reader, address, size);
}
