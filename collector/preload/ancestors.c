#include "ancestors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "process.h"

#define VARIABLE "WAITALL_SETTINGS="
#define HOST_KEY "ancestors_host"
#define PID_KEY "ancestor="

struct ancestors ancestors;

/* Our entry of the environment: the settings, then from own_part on this process and its ancestors. */
static char entry[sizeof VARIABLE + LONGEST_SETTINGS + 32 * (MOST_ANCESTORS + 2)], *own_part;
static uint32_t host;

static void hand_down(void) {
  char *at = own_part + sprintf(own_part, HOST_KEY "=%u," PID_KEY "%d", host, (int)getpid());
  for (size_t i = 0; i < ancestors.count; i++) at += sprintf(at, "," PID_KEY "%u", ancestors.pids[i]);
}

void ancestors_add(uint32_t parent) {
  if (ancestors.count < MOST_ANCESTORS) ancestors.count++;
  memmove(ancestors.pids + 1, ancestors.pids, (ancestors.count - 1) * sizeof *ancestors.pids);
  ancestors.pids[0] = parent;
  hand_down();
}

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

void ancestors_start(const char *settings) {
  char name[65] = "";
  gethostname(name, sizeof name - 1);
  host = (uint32_t)hash_text(name);
  bool is_same_host = waitall_setting(HOST_KEY, 0) == host;
  own_part = stpcpy(entry, VARIABLE);
  for (size_t length; *settings; settings += length + (settings[length] == ',')) {
    length = strcspn(settings, ",");
    if (starts_with(settings, PID_KEY)) {
      uint32_t pid = (uint32_t)strtoul(settings + strlen(PID_KEY), NULL, 10);
      if (is_same_host && pid != (uint32_t)getpid() && ancestors.count < MOST_ANCESTORS) ancestors.pids[ancestors.count++] = pid;
    } else if (!starts_with(settings, HOST_KEY)) {
      own_part = stpcpy(mempcpy(own_part, settings, length), ",");
    }
  }
  hand_down();
  /* Not by putenv, of which a shell has its own that is not ready yet. */
  for (char **variable = environ; variable && *variable; variable++)
    if (starts_with(*variable, VARIABLE)) *variable = entry;
}
