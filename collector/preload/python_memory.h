/* Reads the interpreter's memory, where any pointer may be stale: the kernel copies it for us, so nothing faults.
 * Needs the log's lock. */
#pragma once

#include "python_layout.h"
#include "unwind.h"

struct python_reader {
  int version; /* the minor one */
  const struct python_layout *layout;
  struct walk *walk; /* takes the witnesses */
  uintptr_t last_file; /* the string read last as a file's name */
  bool failed; /* something was unreadable, and gave zeros, or made no sense */
};

/* Forgets the copies made so far. */
struct python_reader python_reader_start(int version, struct walk *walk);

/* Reads an aligned number of 1, 2, 4 or 8 bytes. */
uint64_t python_read(struct python_reader *reader, uintptr_t address, size_t size);

/* The same, and makes the word that holds it a witness. Whatever decides which word is the next witness must be
 * one itself, or follow from those before it. */
uint64_t python_witness(struct python_reader *reader, uintptr_t address, size_t size);
