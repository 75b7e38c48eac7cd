/* One rank, linked to a build of plugin.c. */
#include "program.h"

void plugin_entry(void);

int main(void) {
  start();
  for (int i = 0; i < 3; i++) plugin_entry();
  return MPI_Finalize();
}
