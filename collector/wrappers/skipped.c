#include "skipped.h"

#include <pthread.h>

#define TALLIES 1024

struct tally {
  uint64_t count;
  uint32_t comm, peer, tag;
  uint8_t what;
};

_Atomic bool has_backlog;

static struct tally tallies[TALLIES];
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void note_backlog(void) {
  if (has_backlog) return;
  has_backlog = true;
  process_changed();
}

void backlog_lock(void) { pthread_mutex_lock(&lock); }

void backlog_unlock(void) { pthread_mutex_unlock(&lock); }

static void write_tally(struct thread *thread, struct tally *tally) {
  if (!tally->count) return;
  uint8_t *at = put(put(put(call_operation(thread), WIRE_SKIPPED), tally->what), tally->comm);
  thread->calls.at = put(put(put(at, tally->peer), tally->tag), tally->count);
  tally->count = 0;
}

static void add(struct thread *thread, uint8_t what, uint32_t comm, uint32_t peer, uint32_t tag) {
  uint64_t hash = hash_mix(hash_mix(hash_mix(what, comm), peer), tag);
  struct tally *tally = NULL;
  for (int probe = 0; probe < 8; probe++) {
    tally = &tallies[(hash + (uint64_t)probe) % TALLIES];
    if (!tally->count) break;
    if (tally->what == what && tally->comm == comm && tally->peer == peer && tally->tag == tag) {
      tally->count++;
      return;
    }
  }
  write_tally(thread, tally);
  *tally = (struct tally){1, comm, peer, tag, what};
}

void skip(struct thread *thread, uint8_t what, uint32_t comm, uint32_t peer, uint32_t tag) {
  backlog_lock();
  add(thread, what, comm, peer, tag);
  note_backlog();
  backlog_unlock();
}

void write_skipped(struct thread *thread) {
  for (int i = 0; i < TALLIES; i++) write_tally(thread, &tallies[i]);
}
