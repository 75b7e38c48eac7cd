/* Redirects the calls that the MPI library makes to another library, without exporting a name. */
#pragma once

/* Stores the function in *original, and then sends the MPI library's calls of it to the replacement.
 * Changes nothing, and returns false, if the library does not import it or its table cannot be written. */
_Bool redirect_import(const char *name, void *replacement, void **original);
