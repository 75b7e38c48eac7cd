#include "wrappers_path.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "environment.h"

/* WAITALL_WRAPPERS alternates libraries and their wrappers, separated by colons. */
static bool look_up(const char *library, char path[PATH_MAX]) {
  for (const char *at = waitall_getenv("WAITALL_WRAPPERS"), *colon; at && (colon = strchr(at, ':'));) {
    size_t length = strcspn(colon + 1, ":");
    if ((size_t)(colon - at) == strlen(library) && strncmp(at, library, strlen(library)) == 0) {
      snprintf(path, PATH_MAX, "%.*s", (int)length, colon + 1);
      return true;
    }
    at = colon[1 + length] ? colon + 2 + length : NULL;
  }
  return false;
}

static char **environment_without_preload(void) {
  char *const *all = first_environment();
  size_t count = 0, kept = 0;
  while (all[count]) count++;
  char **variables = calloc(count + 1, sizeof *variables);
  for (size_t i = 0; variables && i < count; i++)
    if (strncmp(all[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0) variables[kept++] = all[i];
  return variables;
}

/* Returns the builder's process, writing to `output`, or 0. */
static pid_t start_builder(const char *library, int output) {
  char *arguments[] = {(char *)waitall_getenv("WAITALL_BUILDER"), "--build-wrappers", (char *)library, NULL};
  char **variables = environment_without_preload();
  posix_spawn_file_actions_t actions;
  pid_t builder = 0;
  if (arguments[0] && variables && posix_spawn_file_actions_init(&actions) == 0) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (posix_spawn(&builder, arguments[0], &actions, NULL, arguments, variables) != 0) builder = 0;
    posix_spawn_file_actions_destroy(&actions);
  }
  free(variables);
  return builder;
}

static bool build(const char *library, char path[PATH_MAX]) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return false;
  pid_t builder = start_builder(library, ends[1]);
  close(ends[1]);
  size_t length = 0;
  for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(ends[0], path + length, PATH_MAX - 1 - length))) > 0;)
    length += (size_t)got;
  close(ends[0]);
  if (builder) TEMP_FAILURE_RETRY(waitpid(builder, NULL, 0));
  path[length] = 0;
  path[strcspn(path, "\n")] = 0;
  return path[0];
}

bool wrappers_path(const char *library, char path[PATH_MAX]) { return look_up(library, path) || build(library, path); }
