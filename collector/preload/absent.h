/* When the MPI library is not known in advance, we export functions that it may lack. A program that
 * looks for one, by a weak reference or by dlsym, must find it absent. */
#pragma once

/* Hides those functions from later lookups, given a handle for the library. */
void withdraw_absent_functions(void *library);
