/* The ways of ending a process, or its program, that run no destructor. */
#include <stdarg.h>
#include <stdlib.h>

#include "files.h"
#include "next.h"
#include "signal_mask.h"

EXPORTED void _exit(int status) {
  /* An MPI library ends a rank so when its job is killed, or on a fatal error. */
  struct object caller;
  bool is_by_mpi = waitall_process.has_rank && object_at((uintptr_t)__builtin_return_address(0) - 1, &caller) &&
                   role_of(&caller) == ROLE_LIBRARY;
  if (is_by_mpi) process_note_ending(END_FORCED);
  else process_end();
  NEXT(_exit)(status);
  __builtin_unreachable();
}

EXPORTED void _Exit(int status) { _exit(status); }

EXPORTED int daemon(int keeps_directory, int keeps_files) {
  process_end();
  int result = NEXT(daemon)(keeps_directory, keeps_files);
  process_note_ending(END_FAILED); /* or this is the child, which has no log yet */
  return result;
}

static bool before_exec(void) {
  process_end();
  return signal_mask_restore();
}

static int exec_failed(bool blocks_signal) {
  process_note_ending(END_FAILED);
  if (blocks_signal) signal_mask_take_over();
  return -1;
}

EXPORTED int execve(const char *path, char *const arguments[], char *const environment[]) {
  bool blocks_signal = before_exec();
  NEXT(execve)(path, arguments, environment);
  return exec_failed(blocks_signal);
}

EXPORTED int execvpe(const char *name, char *const arguments[], char *const environment[]) {
  bool blocks_signal = before_exec();
  NEXT(execvpe)(name, arguments, environment);
  return exec_failed(blocks_signal);
}

EXPORTED int fexecve(int file, char *const arguments[], char *const environment[]) {
  bool blocks_signal = before_exec();
  NEXT(fexecve)(file, arguments, environment);
  return exec_failed(blocks_signal);
}

EXPORTED int execv(const char *path, char *const arguments[]) { return execve(path, arguments, environ); }

EXPORTED int execvp(const char *name, char *const arguments[]) { return execvpe(name, arguments, environ); }

static int exec_list(__typeof__(execve) *exec, const char *file, const char *first, va_list rest, bool has_environment) {
  size_t count = 0;
  va_list counting;
  va_copy(counting, rest);
  for (const char *argument = first; argument; argument = va_arg(counting, const char *)) count++;
  va_end(counting);
  char *arguments[count + 1];
  arguments[0] = (char *)first;
  for (size_t i = 1; i <= count; i++) arguments[i] = va_arg(rest, char *);
  return exec(file, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define EXEC_LIST(name, exec, has_environment)                        \
  EXPORTED int name(const char *file, const char *first, ...) {       \
    va_list rest;                                                     \
    va_start(rest, first);                                            \
    int result = exec_list(exec, file, first, rest, has_environment); \
    va_end(rest);                                                     \
    return result;                                                    \
  }

EXEC_LIST(execl, execve, false)
EXEC_LIST(execle, execve, true)
EXEC_LIST(execlp, execvpe, false)
