/* Names the launch, so that its ranks agree on the name and those of another launch do not. */
#pragma once

#include <stddef.h>

/* The name is empty for a process that no known launcher started. */
void name_job(char *name, size_t size);
