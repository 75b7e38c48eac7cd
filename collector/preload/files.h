/* Defines loaded files in the log, with what sealing needs to find and recognise them. */
#pragma once

#include "objects.h"

struct file {
  uint32_t id;
  bool ours;       /* part of Waitall, whose frames never show */
  bool is_binding; /* MPI's layer for Fortran or C++, or the library itself */
};

/* Returns the file of an object that holds this address. Needs the log's lock. */
struct file file_of(const struct object *object, uintptr_t address);

void files_forget(void);

/* Marks the object that holds this address as part of Waitall. */
void files_hide(const void *address);
