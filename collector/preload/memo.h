/* Remembered stacks: finds the site of an MPI call by checking the witnesses of an earlier walk.
 *
 * Stacks that share a function, return address and stack pointer form a decision tree. At the first
 * witness that fails, the word found there leads to the memo that goes on from it. So each word is read
 * once however many stacks there are, and only words that a walk would read as well. */
#pragma once

#include "process.h"
#include "unwind.h"

/* A return address, stack pointer and function; or a failed witness, the word found instead, and NULL. */
struct memo_key {
  uintptr_t first, second;
  const char *function;
};

struct memo {
  struct memo *next;
  struct memo_key key;
  uint32_t site;
  uint32_t inherited; /* how many witnesses were checked on the way to this memo */
  /* The witnesses end in one that always fails, so that checking needs no bound. */
  const struct witness *end;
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
  ((struct caller){function, (uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),  \
                   (uintptr_t)__builtin_frame_address(0)})

struct thread;

/* Walks the stack and remembers it: as going on from the memo whose witness failed, if there is one. */
EXPORTED RARE uint32_t waitall_learn_site(struct thread *thread, const struct caller *caller, const struct memo *parent,
                                          const struct witness *failed);
EXPORTED void waitall_forget_stacks(struct memos *memos);
void memos_release(struct memos *memos);

INLINE struct memo **memo_bucket(struct memos *memos, struct memo_key key) {
  uint64_t hash = (key.first * 5 + key.second) * 0x9e3779b97f4a7c15u;
  return &memos->buckets[hash >> (64 - MEMO_BUCKET_BITS)];
}

INLINE const struct memo *memo_find(struct memos *memos, struct memo_key key) {
  const struct memo *memo = *memo_bucket(memos, key);
  while (memo && UNLIKELY(memo->key.first != key.first || memo->key.second != key.second || memo->key.function != key.function))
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

INLINE struct memo_key first_key(struct caller caller) {
  return (struct memo_key){caller.return_address, caller.sp, caller.function};
}

INLINE struct memo_key key_after(const struct witness *failed) {
  return (struct memo_key){(uintptr_t)failed, *failed->slot, NULL};
}

/* Must precede memo_site after any change to the process. */
INLINE void memos_refresh(struct memos *memos) {
  if (memos->unloads != waitall_process.unloads) waitall_forget_stacks(memos);
}

INLINE uint32_t memo_site(struct memos *memos, struct thread *thread, struct caller caller) {
  const struct memo *parent = NULL;
  const struct witness *failed = NULL;
  for (const struct memo *memo = memo_find(memos, first_key(caller)); LIKELY(memo);) {
    failed = first_failing(memo->witnesses);
    if (LIKELY(failed == memo->end)) return memo->site;
    parent = memo;
    memo = memo_find(memos, key_after(failed));
  }
  struct caller copy = caller; /* so that only this path needs it in memory */
  return waitall_learn_site(thread, &copy, parent, failed);
}
