/* Finds what the names that we export would have meant without us. */
#pragma once

#include <stdbool.h>

/* Returns the address at which the object that holds an address is loaded, or NULL. */
void *base_of(const void *address);
bool is_in_preload(const void *address);
/* Returns the definition that ours hides, or NULL. */
void *find_hidden(const char *symbol);
/* Like dlsym, but sees through what bypass.c has changed. */
void *find_original(void *handle, const char *symbol);
/* Returns a handle for the MPI library, given its PMPI_Init, or else NULL. It is never closed. */
void *library_of(const void *init);
/* Offers a handle for each loaded object, once it is fully loaded. The visitor ends the visit by keeping one. */
void visit_objects(bool (*keeps)(void *handle, void *data), void *data);
