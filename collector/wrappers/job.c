#include "job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "environment.h"
#include "system.h"

/* Returns the size read, after which the text has a zero. */
static size_t read_about(long pid, const char *file, char *text, size_t size) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%ld/%s", pid, file);
  int opened = system_open(path, O_RDONLY);
  long length = opened < 0 ? 0 : system_read(opened, text, size - 1);
  if (opened >= 0) system_close(opened);
  text[length = length < 0 ? 0 : length] = 0;
  return (size_t)length;
}

static long parent_of(long pid) {
  char status[512];
  read_about(pid, "stat", status, sizeof status);
  const char *after_name = strrchr(status, ')');
  long parent;
  return after_name && sscanf(after_name, ") %*c %ld", &parent) == 1 ? parent : 0;
}

static const char *option_of(const char *arguments, size_t size, const char *option) {
  for (const char *at = arguments; at < arguments + size; at += strlen(at) + 1)
    if (strcmp(at, option) == 0 && at + strlen(at) < arguments + size) return at + strlen(at) + 1;
  return NULL;
}

/* MPICH's launcher puts no name in the environment. But its proxy on each host has as arguments the address on
 * which the launcher listens, and a number for each world that it has started. */
static bool name_by_proxy(char *name, size_t size) {
  char arguments[4096];
  for (long pid = getppid(); pid > 0; pid = parent_of(pid)) {
    size_t length = read_about(pid, "cmdline", arguments, sizeof arguments);
    const char *address = option_of(arguments, length, "--control-port"), *world = option_of(arguments, length, "--pgid");
    if (address) return snprintf(name, size, "%.200s/%.20s", address, world ? world : "");
  }
  return false;
}

static bool name_by_variable(char *name, size_t size, const char *variable) {
  const char *value = waitall_getenv(variable);
  return value && snprintf(name, size, "%s", value);
}

/* An inner launcher passes on the variables of an outer one, and Slurm is always the outermost. */
void name_job(char *name, size_t size) {
  static const char *const variables[] = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PMI_JOBID", "PMI_KVSNAME"};
  name[0] = 0;
  bool may_be_hydra = (waitall_getenv("PMI_RANK") || waitall_getenv("PMI_ID")) && !waitall_getenv("OMPI_COMM_WORLD_RANK");
  if (may_be_hydra && (name_by_variable(name, size, "I_MPI_HYDRA_UUID") || name_by_proxy(name, size))) return;
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    if (name_by_variable(name, size, variables[i])) return;
  const char *job = waitall_getenv("SLURM_JOB_ID"), *step = waitall_getenv("SLURM_STEP_ID");
  if (job && step && !waitall_getenv("MPI_LOCALRANKID")) snprintf(name, size, "%s.%s", job, step);
}
