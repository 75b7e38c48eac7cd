/* Overwrites and drops every variable that collect may have set, and then starts MPI. */
#include "program.h"
#include <string.h>

extern char **environ;

int main(void) {
  char **kept = environ;
  for (char **variable = environ; *variable; variable++)
    if (!strncmp(*variable, "WAITALL_", 8) || !strncmp(*variable, "LD_PRELOAD=", 11)) memset(*variable, 'x', strlen(*variable));
    else *kept++ = *variable;
  *kept = NULL;
  start();
  ECHO(4);
  return MPI_Finalize();
}
