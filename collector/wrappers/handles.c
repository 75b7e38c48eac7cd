#include "handles.h"

#include <sched.h>

bool handles_are_shared;

void bucket_wait(struct bucket *bucket) {
  while (atomic_flag_test_and_set_explicit(&bucket->locked, memory_order_acquire)) sched_yield();
}
