/* Finds what the names that we export would have meant without us. */
#pragma once

#include <stdbool.h>

/* Returns the address at which the object that holds an address is loaded, or NULL. */
void *base_of(const void *address);
bool is_in_preload(const void *address);
/* Returns the definition that ours hides, or NULL. */
void *find_hidden(const char *symbol);
