#include "pause.h"

#include "clock.h"
#include "definitions.h"
#include "log.h"
#include "next.h"
#include "watcher.h"

static volatile bool requested, outside_window;
static uint64_t window_start_ns, window_end_ns;
static bool has_occurred;
/* While recording, the process's CPU time that does not count; in a pause, that which does. */
static _Atomic uint64_t cpu_mark_ns;

static uint64_t program_cpu_ns(void) {
  uint64_t own_ns = watcher_cpu_ns;
  return clock_ns(CLOCK_PROCESS_CPUTIME_ID) - own_ns;
}

bool pause_has_occurred(void) { return has_occurred; }

uint64_t recorded_cpu_ns(void) {
  uint64_t mark_ns = cpu_mark_ns;
  return waitall_process.paused ? mark_ns : program_cpu_ns() - mark_ns;
}

void pause_prepare(void) {
  has_occurred = waitall_process.started_paused = waitall_process.paused;
  cpu_mark_ns = waitall_process.paused ? 0 : program_cpu_ns();
}

static void update(volatile bool *reason, bool value) {
  struct log_lock lock;
  log_lock(&lock);
  *reason = value;
  bool paused = requested || outside_window;
  /* A process that has recorded nothing needs no log for this; its log will start with its state. */
  if (paused != waitall_process.paused && log_is_open())
    define_mark(paused ? WIRE_MARK_PAUSE : WIRE_MARK_RESUME, clock_ticks());
  if (paused != waitall_process.paused) cpu_mark_ns = program_cpu_ns() - cpu_mark_ns;
  has_occurred |= paused;
  waitall_process.paused = paused;
  process_changed();
  log_unlock(&lock);
}

void waitall_set_paused(bool paused) { update(&requested, paused); }

void waitall_check_window(void) {
  uint64_t now = clock_ns(CLOCK_MONOTONIC);
  bool outside = now < window_start_ns || now >= window_end_ns;
  if (outside != outside_window) update(&outside_window, outside);
}

static void toggle(int signal) {
  (void)signal;
  waitall_set_paused(!requested);
}

void pause_start(void) {
  uint64_t now = clock_ns(CLOCK_MONOTONIC), start = waitall_setting("start_ns", 0), end = waitall_setting("end_ns", 0);
  window_start_ns = now + start;
  window_end_ns = end ? now + end : UINT64_MAX;
  outside_window = start > 0;
  requested = waitall_setting("paused", 0);
  waitall_process.has_window = start || end;
  waitall_process.paused = requested || outside_window;

  int signal = (int)waitall_setting("toggle_signal", 0);
  struct sigaction action = {.sa_handler = toggle, .sa_flags = SA_RESTART | SA_ONSTACK};
  if (signal) NEXT(sigaction)(signal, &action, NULL);
}
