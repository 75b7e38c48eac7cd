/* Finds the process's CPython by its frames on a stack, and a thread's state in it. Needs the log's lock. */
#pragma once

#include <pthread.h>

#include "python_memory.h"

struct python_interpreter {
  int version;      /* the minor one; 0 if we cannot read this build */
  uintptr_t object; /* the start of its executable or library */
  uintptr_t loop, loop_size; /* the function that runs bytecode */
  uintptr_t code_type_name;
};

/* Returns the interpreter, if it is readable and was on this stack or an earlier one; else NULL. */
const struct python_interpreter *python_interpreter(struct walk *walk);

/* Returns the innermost Python frame of a thread, or 0. */
uintptr_t python_innermost_frame(struct python_reader *reader, pthread_t thread);
