#include "python_memory.h"

#include <string.h>
#include <sys/uio.h>

#include "system.h"

/* A block lies within one page, so it is readable wholly or not at all. */
#define BLOCK_SIZE 1024
#define BLOCK_COUNT 64

static uintptr_t block_starts[BLOCK_COUNT];
static uint8_t blocks[BLOCK_COUNT][BLOCK_SIZE];

struct python_reader python_reader_start(int version, struct walk *walk) {
  memset(block_starts, 0, sizeof block_starts);
  return (struct python_reader){version, &python_layouts[version], walk, (pid_t)syscall(SYS_gettid), UINTPTR_MAX, false};
}

uint64_t python_read(struct python_reader *reader, uintptr_t address, size_t size) {
  uintptr_t start = address & -(uintptr_t)BLOCK_SIZE;
  size_t slot = hash_mix(0, start / BLOCK_SIZE) % BLOCK_COUNT;
  reader->failed |= !start || address & (size - 1);
  if (!reader->failed && block_starts[slot] != start) {
    struct iovec to = {blocks[slot], BLOCK_SIZE}, from = {(void *)start, BLOCK_SIZE};
    reader->failed = syscall(SYS_process_vm_readv, reader->process, &to, 1, &from, 1, 0) != BLOCK_SIZE;
    block_starts[slot] = reader->failed ? 0 : start;
  }
  uint64_t value = 0;
  if (!reader->failed) memcpy(&value, blocks[slot] + (address - start), size);
  return value;
}

uint64_t python_witness(struct python_reader *reader, uintptr_t address, size_t size) {
  uintptr_t word = address & -sizeof word;
  add_witness(reader->walk, word, python_read(reader, word, sizeof word));
  return python_read(reader, address, size);
}
