/* One rank. Loads each library named in turn, calls the Nth one N times, and unloads it.
 * Prints where each one's entry lay. */
#include "program.h"
#include <dlfcn.h>

FRAME void visit(const char *path, int calls) {
  void *library = dlopen(path, RTLD_NOW);
  CHECK(library);
  void (*entry)(void) = (void (*)(void))dlsym(library, "plugin_entry");
  CHECK(entry);
  printf("%p\n", (void *)entry);
  for (int i = 0; i < calls; i++) entry();
  CHECK(dlclose(library) == 0);
}

int main(int argc, char **argv) {
  start();
  for (int i = 1; i < argc; i++) visit(argv[i], i);
  return MPI_Finalize();
}
