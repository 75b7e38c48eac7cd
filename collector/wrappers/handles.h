/* A table from MPI's handles to what we know of them.
 *
 * A handle is no identity: the library may give it to another thread before the call that freed it has
 * even returned. So a handle may have several entries, and a call means the newest that is older than itself. */
#pragma once

#include "base.h"

struct entry {
  struct entry *next;
  uintptr_t handle;
  uint64_t created; /* when the call that made the handle returned */
};

#define HANDLE_BUCKET_BITS 16

struct bucket {
  struct entry *first;
  atomic_flag locked;
};

struct handles {
  struct bucket buckets[1 << HANDLE_BUCKET_BITS];
};

/* Set under MPI_THREAD_MULTIPLE; at other levels the program itself keeps calls apart. */
extern HIDDEN bool handles_are_shared;

void bucket_wait(struct bucket *bucket);

/* Returns how often it was called with this hash before. */
uint64_t count_before(uint64_t hash);

INLINE struct bucket *bucket_of(struct handles *table, uintptr_t handle) {
  return &table->buckets[(uint32_t)handle * 0x9e3779b1u >> (32 - HANDLE_BUCKET_BITS)];
}

INLINE struct bucket *bucket_lock(struct handles *table, uintptr_t handle) {
  struct bucket *bucket = bucket_of(table, handle);
  if (UNLIKELY(handles_are_shared) && atomic_flag_test_and_set_explicit(&bucket->locked, memory_order_acquire))
    bucket_wait(bucket);
  return bucket;
}

INLINE void bucket_unlock(struct bucket *bucket) { atomic_flag_clear_explicit(&bucket->locked, memory_order_release); }

INLINE bool is_meant(const struct entry *entry, uintptr_t handle, uint64_t time) {
  return entry->handle == handle && (LIKELY(!handles_are_shared) || entry->created <= time);
}

/* Returns the link to the entry that a call begun at this time means, or NULL. */
INLINE struct entry **bucket_find(struct bucket *bucket, uintptr_t handle, uint64_t time) {
  for (struct entry **link = &bucket->first; *link; link = &(*link)->next)
    if (is_meant(*link, handle, time)) return link;
  return NULL;
}

INLINE void bucket_push(struct bucket *bucket, struct entry *entry) {
  entry->next = bucket->first;
  bucket->first = entry;
}

INLINE void handles_add(struct handles *table, struct entry *entry) {
  if (LIKELY(!handles_are_shared)) return bucket_push(bucket_of(table, entry->handle), entry);
  struct bucket *bucket = bucket_lock(table, entry->handle);
  bucket_push(bucket, entry);
  bucket_unlock(bucket);
}

INLINE struct entry *handles_find(struct handles *table, uintptr_t handle, uint64_t time) {
  struct bucket *bucket = bucket_lock(table, handle);
  struct entry **link = bucket_find(bucket, handle, time), *entry = link ? *link : NULL;
  bucket_unlock(bucket);
  return entry;
}

INLINE struct entry *handles_take(struct handles *table, uintptr_t handle, uint64_t time) {
  struct bucket *bucket = bucket_lock(table, handle);
  struct entry **link = bucket_find(bucket, handle, time), *entry = link ? *link : NULL;
  if (entry) *link = entry->next;
  bucket_unlock(bucket);
  return entry;
}
