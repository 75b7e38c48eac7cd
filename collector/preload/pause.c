#include "pause.h"

#include "clock.h"
#include "definitions.h"
#include "log.h"

static volatile bool requested, outside_window;
static uint64_t window_start_ns, window_end_ns;

static void update(volatile bool *reason, bool value) {
  struct log_lock lock;
  log_lock(&lock);
  *reason = value;
  bool paused = requested || outside_window;
  /* A process that has recorded nothing needs no log for this; its log will start with its state. */
  if (paused != waitall_process.paused && log_is_open())
    define_mark(paused ? WIRE_MARK_PAUSE : WIRE_MARK_RESUME, clock_ticks());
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
  waitall_process.paused = waitall_process.started_paused = requested || outside_window;

  int signal = (int)waitall_setting("toggle_signal", 0);
  if (signal) sigaction(signal, &(struct sigaction){.sa_handler = toggle, .sa_flags = SA_RESTART}, NULL);
}
