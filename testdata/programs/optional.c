/* Looks for functions that a library may lack, in both usual ways, and says which it found. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

#ifdef SERIAL
#define start()
#define MPI_Finalize() 0
#define ECHO(bytes)
#else
#include "program.h"
#endif

/* Open MPI 4 lacks the second, and MPICH the third. */
extern void common(void) __asm__("MPI_Barrier") __attribute__((weak));
extern void newer(void) __asm__("MPI_Isendrecv") __attribute__((weak));
extern void extension(void) __asm__("MPIX_Barrier_init") __attribute__((weak));

int main(void) {
  printf("weak: %d %d %d\n", !!common, !!newer, !!extension);
#ifndef SERIAL
  const char *names[] = {"MPI_Barrier", "MPI_Isendrecv", "PMPI_Isendrecv", "MPIX_Barrier_init", "MPI_Send_c"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) printf("%s: %d\n", names[i], !!dlsym(RTLD_DEFAULT, names[i]));
#endif
  start();
  ECHO(1);
  return MPI_Finalize();
}
