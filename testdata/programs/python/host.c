/* Runs Python from a library, which it opens itself if LIBRARY names one. */
#include <dlfcn.h>

int Py_BytesMain(int argc, char **argv);

__attribute__((noipa)) static int host(int argc, char **argv) {
#ifdef LIBRARY
  return ((int (*)(int, char **))dlsym(dlopen(LIBRARY, RTLD_NOW | RTLD_GLOBAL), "Py_BytesMain"))(argc, argv);
#else
  return Py_BytesMain(argc, argv);
#endif
}

int main(int argc, char **argv) { return host(argc, argv); }
