/* Remembered stacks: finds the site of an MPI call by checking the witnesses of an earlier walk.
 *
 * Stacks that share a function, return address and stack pointer form a decision tree. At the first
 * witness that fails, the word found there leads to the memo that goes on from it. So each word is read
 * once however many stacks there are, and only words that a walk would read as well. */
#pragma once

#include "process.h"
#include "unwind.h"

struct memo_key {
  uintptr_t words[3];
};

struct memo {
  struct memo *next;
  struct memo_key key;
  uint32_t site, count;
  /* After `count` witnesses comes one that always fails, so that checking needs no bound. */
  struct witness witnesses[];
};

#define MEMO_BUCKET_BITS 12

/* One thread's memos. All are forgotten when the arena fills or a library is unloaded. */
struct memos {
  uint64_t unloads;
  size_t used;
  uint8_t *arena;
  struct memo *buckets[1 << MEMO_BUCKET_BITS];
};

/* Where an MPI function was called from; see CALLER. */
struct caller {
  const char *function;
  uintptr_t return_address, sp, frame_pointer;
};

#define CALLER(function)                                                                                 \
  (&(struct caller){function, (uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(), \
                    (uintptr_t)__builtin_frame_address(0)})

struct thread;

/* Walks the stack, and remembers it under the key, less the witnesses already checked. */
EXPORTED uint32_t waitall_learn_site(struct thread *thread, const struct caller *caller, struct memo_key key,
                                     size_t checked);
EXPORTED void waitall_forget_stacks(struct memos *memos);
void memos_release(struct memos *memos);

INLINE struct memo **memo_bucket(struct memos *memos, struct memo_key key) {
  uint64_t hash = (key.words[0] * 0x10001 + key.words[1] * 0x101 + key.words[2]) * 0x9e3779b97f4a7c15u;
  return &memos->buckets[hash >> (64 - MEMO_BUCKET_BITS)];
}

INLINE const struct memo *memo_find(struct memos *memos, struct memo_key key) {
  const struct memo *memo = *memo_bucket(memos, key);
  while (memo && UNLIKELY((memo->key.words[0] ^ key.words[0]) | (memo->key.words[1] ^ key.words[1]) |
                          (memo->key.words[2] ^ key.words[2])))
    memo = memo->next;
  return memo;
}

INLINE const struct witness *first_failing(const struct witness *witness) {
  for (;; witness += 4) {
    if (*witness[0].slot != witness[0].value) return witness;
    if (*witness[1].slot != witness[1].value) return witness + 1;
    if (*witness[2].slot != witness[2].value) return witness + 2;
    if (*witness[3].slot != witness[3].value) return witness + 3;
  }
}

INLINE uint32_t memo_site(struct memos *memos, struct thread *thread, const struct caller *caller) {
  if (UNLIKELY(memos->unloads != atomic_load_explicit(&waitall_process.unloads, memory_order_relaxed)))
    waitall_forget_stacks(memos);
  struct memo_key key = {{(uintptr_t)caller->function, caller->return_address, caller->sp}};
  size_t checked = 0;
  for (const struct memo *memo; LIKELY(memo = memo_find(memos, key));) {
    const struct witness *failed = first_failing(memo->witnesses);
    size_t held = (size_t)(failed - memo->witnesses);
    if (LIKELY(held == memo->count)) return memo->site;
    checked += held + 1;
    key = (struct memo_key){{(uintptr_t)failed, *failed->slot, 0}};
  }
  return waitall_learn_site(thread, caller, key, checked);
}
