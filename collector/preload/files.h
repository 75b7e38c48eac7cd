/* Defines loaded files in the log, with what sealing needs to find and recognise them. */
#pragma once

#include "objects.h"

enum role {
  ROLE_PROGRAM,
  ROLE_BINDING, /* MPI's layer for Fortran or C++ */
  ROLE_LIBRARY, /* the MPI library, or one of its components */
  ROLE_PRELOAD,
  ROLE_WRAPPERS,
};

/* What a file is to an OpenMP thread's stack. */
enum layer { LAYER_OTHER, LAYER_OPENMP, LAYER_SYSTEM };

struct file {
  uint32_t id; /* 0 for our own, whose frames never show */
  enum role role;
  enum layer layer;
};

enum role role_of(const struct object *object);

/* Returns the file of an object that holds this address. Needs the log's lock. */
struct file file_of(const struct object *object, uintptr_t address);

/* Defines every loaded library: one that a call leaves by a tail call is on no stack. Takes the log's lock. */
void files_define_loaded(void);

void files_forget(void);

/* Tells role_of the wrappers and the MPI library, by an address in each. */
void files_identify(const void *wrappers, const void *library);
