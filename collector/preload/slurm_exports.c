/* Keeps the library that a job script's srun --export=ALL,LD_PRELOAD=tool.so preloads. With ALL, srun's own
 * LD_PRELOAD prevails over the list, and only the collector has given it one. So the list's libraries are added
 * to that variable, in srun itself, where it is too late for them to be loaded. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the value of LD_PRELOAD in an export list, up to the list's end, or NULL. */
static const char *listed_preload(const char *list) {
  static const char item[] = "LD_PRELOAD=";
  for (const char *at = list; at; at = strchr(at, ',')) {
    if (*at == ',') at++;
    if (strncmp(at, item, strlen(item)) == 0) return at + strlen(item);
  }
  return NULL;
}

/* The C library gives constructors the program's arguments. */
__attribute__((constructor)) static void keep_listed_preload(int count, char **arguments) {
  const char *ours = getenv("LD_PRELOAD"), *listed = NULL;
  if (strcmp(program_invocation_short_name, "srun") != 0 || !ours || strpbrk(ours, ": ")) return;
  for (int i = 1; i < count && !listed; i++) {
    if (strncmp(arguments[i], "--export=", strlen("--export=")) == 0) listed = arguments[i] + strlen("--export=");
    if (strcmp(arguments[i], "--export") == 0) listed = arguments[i + 1];
  }
  if (!listed) listed = getenv("SRUN_EXPORT_ENV");
  if (!listed) listed = getenv("SLURM_EXPORT_ENV");
  const char *libraries = listed_preload(listed);
  char *both;
  if (libraries && asprintf(&both, "%.*s:%s", (int)strcspn(libraries, ","), libraries, ours) >= 0) {
    setenv("LD_PRELOAD", both, 1);
    free(both);
  }
}
