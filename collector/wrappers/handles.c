#include "handles.h"

#include <pthread.h>
#include <sched.h>

#include "memory.h"

bool handles_are_shared;

void bucket_wait(struct bucket *bucket) {
  while (atomic_flag_test_and_set_explicit(&bucket->locked, memory_order_acquire)) sched_yield();
}

uint64_t count_before(uint64_t hash) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static struct handles counters;
  pthread_mutex_lock(&lock);
  struct counter {
    struct entry entry;
    uint64_t count;
  } *counter = (struct counter *)handles_find(&counters, hash, UINT64_MAX);
  if (!counter && (counter = allocate(sizeof *counter))) {
    counter->entry.handle = hash;
    handles_add(&counters, &counter->entry);
  }
  uint64_t before = counter ? counter->count++ : 0;
  pthread_mutex_unlock(&lock);
  return before;
}
