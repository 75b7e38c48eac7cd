/* Reads Python's code objects, and defines their functions in the log. Needs the log's lock. */
#pragma once

#include "python_memory.h"

/* Returns the number of the code's function. The witnesses tell it from other code that later has its address. */
uint32_t python_function(struct python_reader *reader, uintptr_t code);

/* Returns the line of the instruction at an offset in bytes, or 0 if it has none. */
uint32_t python_line(struct python_reader *reader, uintptr_t code, int64_t offset);

/* Starts afresh, for the log of a forked child. */
void python_functions_forget(void);
