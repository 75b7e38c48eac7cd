#include "environment.h"

#include <pthread.h>
#include <string.h>

#include "system.h"

static char *const *variables = (char *[]){NULL};

static void copy_variables(void) {
  size_t count = 0, size = sizeof(char *);
  for (; environ && environ[count]; count++) size += sizeof(char *) + strlen(environ[count]) + 1;
  char **copy = system_allocate(size);
  if (!copy) return;
  char *text = (char *)(copy + count + 1);
  for (size_t i = 0; i < count; i++) text = stpcpy(copy[i] = text, environ[i]) + 1;
  variables = copy;
}

__attribute__((constructor)) static void keep_environment(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, copy_variables);
}

char *const *first_environment(void) {
  keep_environment(); /* another library's constructor may call MPI before ours has run */
  return variables;
}

const char *waitall_getenv(const char *name) {
  size_t length = strlen(name);
  for (char *const *variable = first_environment(); *variable; variable++)
    if (strncmp(*variable, name, length) == 0 && (*variable)[length] == '=') return *variable + length + 1;
  return NULL;
}
