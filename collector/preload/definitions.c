#include "definitions.h"

#include <stdio.h>
#include <string.h>

#include "ancestors.h"
#include "clock.h"
#include "files.h"
#include "placement.h"
#include "process.h"
#include "stream.h"
#include "system.h"

/* Few enough runs of ranks to fit a definition. */
#define RUNS_PER_RECORD 400
#define LONGEST_TEXT 4096

static struct stream stream;
static bool introduced;

static struct {
  uint32_t kind;
  uint8_t *at;
  uint8_t fields[DEFINITION_SIZE];
} record;

static struct {
  struct clock_reading started;
  pid_t parent;
  char host[65], clock[128], program[LONGEST_TEXT];
} identity;

void definitions_prepare(void) {
  stream_init(&stream, WIRE_LANE_DEFINITIONS);
  introduced = false;
  identity.started = clock_read();
  identity.parent = getppid();
}

void definitions_start(void) {
  char boot[64], namespace[48] = "";
  gethostname(identity.host, sizeof identity.host - 1);
  system_read_line("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
  if (readlink("/proc/self/ns/time", namespace, sizeof namespace - 1) < 0) namespace[0] = 0;
  snprintf(identity.clock, sizeof identity.clock, "%s %s", boot[0] ? boot : identity.host, namespace);
  if (readlink("/proc/self/exe", identity.program, sizeof identity.program - 1) < 0) identity.program[0] = 0;
}

const char *definitions_clock(void) { return identity.clock; }

static void define_reading(struct clock_reading reading) {
  define_begin(WIRE_CLOCK);
  define_number(reading.ticks);
  define_number(reading.monotonic_ns);
  define_number(reading.real_ns);
  define_end();
}

void define_clock(void) { define_reading(clock_read()); }

void define_mark(uint32_t what, uint64_t time) {
  define_begin(WIRE_MARK);
  define_number(what);
  define_number(time);
  define_end();
}

void define_note(uint32_t kind, const char *text) {
  define_begin(WIRE_NOTE);
  define_text(text);
  define_number(kind);
  define_number(0); /* It is about no object. */
  define_end();
}

static void introduce(void) {
  introduced = true;
  define_begin(WIRE_PROCESS);
  define_number((uint64_t)getpid());
  define_number((uint64_t)identity.parent);
  define_text(identity.host);
  define_text(identity.clock);
  define_text(identity.program);
  define_number(ancestors.count);
  for (size_t i = 0; i < ancestors.count; i++) define_number(ancestors.pids[i]);
  define_end();
  define_reading(identity.started);
  define_clock();
  if (waitall_process.started_paused || waitall_process.paused) define_mark(WIRE_MARK_PAUSE, identity.started.ticks);
  if (waitall_process.started_paused && !waitall_process.paused) define_mark(WIRE_MARK_RESUME, clock_ticks());
  if (!stream.chunk.buffered) return;
  define_note(WIRE_NOTE_PLAIN, "the file system cannot reserve or map the log, so a process that is killed loses its last calls");
}

void define_begin(uint32_t kind) {
  if (!introduced) introduce();
  record.kind = kind;
  record.at = record.fields;
}

void define_number(uint64_t value) { record.at = put(record.at, value); }

void define_bytes(const void *data, size_t size) {
  if (size > LONGEST_TEXT) size = LONGEST_TEXT;
  define_number(size);
  memcpy(record.at, data, size);
  record.at += size;
}

void define_text(const char *text) { define_bytes(text, strlen(text)); }

void define_end(void) {
  size_t size = (size_t)(record.at - record.fields);
  bool fits = stream.chunk.header && stream.limit - stream.at >= (ptrdiff_t)size;
  if (!fits && !stream_advance(&stream, size)) return;
  stream.at = put(put(stream.at, record.kind), size);
  memcpy(stream.at, record.fields, size);
  stream.at += size;
  stream_publish(&stream);
  log_save(&stream.chunk);
}

void definitions_exit(bool is_withdrawn) {
  struct log_lock lock;
  log_lock(&lock);
  define_clock();
  define_begin(WIRE_EXIT);
  define_number(clock_ticks());
  define_number(is_withdrawn ? 0 : log_chunks_claimed());
  define_end();
  log_unlock(&lock);
}

void waitall_mark(uint8_t what) {
  struct log_lock lock;
  log_lock(&lock);
  define_mark(what, clock_ticks());
  log_unlock(&lock);
}

void waitall_define_rank(int rank, int size, const char *job, const char *library) {
  files_define_loaded();
  placement_restart();
  placement_define();
  struct log_lock lock;
  log_lock(&lock);
  log_share_limit(size);
  waitall_process.has_rank = true;
  define_begin(WIRE_RANK);
  define_number((uint64_t)rank);
  define_number((uint64_t)size);
  define_text(job);
  define_text(library);
  define_end();
  define_clock();
  log_unlock(&lock);
}

static void note(uint32_t kind, const char *what, const char *detail) {
  char text[1024] = "";
  strncat(text, what, sizeof text - 1);
  strncat(text, detail, sizeof text - 1 - strlen(text));
  struct log_lock lock;
  log_lock(&lock);
  define_note(kind, text);
  log_unlock(&lock);
}

void waitall_note(const char *what, const char *detail) { note(WIRE_NOTE_PLAIN, what, detail); }

void note_lost_samples(const char *cause) { note(WIRE_NOTE_SAMPLING, WIRE_SAMPLING_NOTE, cause); }

/* Writes the front of a list, and leaves the rest in it. */
static void define_runs(struct rank_list *list) {
  size_t count = list->count < RUNS_PER_RECORD ? list->count : RUNS_PER_RECORD;
  define_number(3 * count);
  for (; count > 0; count--, list->count--) {
    struct rank_run run = *list->runs++;
    define_number((uint64_t)(run.first + 1));
    define_number(run.stride < 0 ? 2 * (uint64_t)-run.stride - 1 : 2 * (uint64_t)run.stride);
    define_number((uint64_t)run.count);
  }
}

uint32_t waitall_define_comm(uint64_t key, struct rank_list local, struct rank_list remote, uint8_t kind, uint32_t site) {
  static uint32_t last_id;
  struct log_lock lock;
  log_lock(&lock);
  uint32_t id = ++last_id;
  do {
    define_begin(WIRE_COMM);
    define_number(id);
    define_number(key);
    define_runs(&local);
    define_runs(&remote);
    define_number(kind);
    define_number(site);
    define_end();
  } while (local.count > 0 || remote.count > 0);
  log_unlock(&lock);
  return id;
}

void waitall_define_name(uint32_t comm, const char *name) {
  struct log_lock lock;
  log_lock(&lock);
  define_begin(WIRE_NAME);
  define_number(comm);
  define_text(name);
  define_end();
  log_unlock(&lock);
}

void waitall_define_neighbours(uint32_t comm, const int *sources, int count) {
  struct log_lock lock;
  log_lock(&lock);
  for (int first = 0; first < count; first += RUNS_PER_RECORD) {
    int end = count - first < RUNS_PER_RECORD ? count : first + RUNS_PER_RECORD;
    uint64_t real = 0;
    for (int i = first; i < end; i++) real += sources[i] >= 0;
    define_begin(WIRE_NEIGHBOURS);
    define_number(comm);
    define_number(real);
    for (int i = first; i < end; i++)
      if (sources[i] >= 0) define_number((uint64_t)sources[i]);
    define_end();
  }
  log_unlock(&lock);
}

uint32_t waitall_define_variable(int index, const char *name, const char *class, const char *description) {
  static uint32_t last_id;
  struct log_lock lock;
  log_lock(&lock);
  uint32_t id = ++last_id;
  define_begin(WIRE_VARIABLE);
  define_number(id);
  define_number((uint64_t)index);
  define_text(name);
  define_text(class);
  define_text(description);
  define_end();
  log_unlock(&lock);
  return id;
}

void waitall_define_inside(int view, const char *reason) {
  struct log_lock lock;
  log_lock(&lock);
  define_begin(WIRE_INSIDE);
  define_number((uint64_t)view);
  define_text(reason);
  define_end();
  log_unlock(&lock);
}
