/* Has no OpenMP runtime, and loads its arguments privately. */
#include <dlfcn.h>
#include <stdio.h>

extern void GOMP_parallel(void) __attribute__((weak));

int main(int argc, char **argv) {
  if (GOMP_parallel) return 1;
  for (int i = 1; i < argc; i++) {
    void *plugin = dlopen(argv[i], (i % 2 ? RTLD_NOW : RTLD_LAZY) | RTLD_LOCAL);
    printf("%d ", plugin ? ((int (*)(void))dlsym(plugin, "team"))() : -1);
  }
  return 0;
}
