/* Remembered stacks: finds the site of an MPI call by checking the witnesses of an earlier walk.
 *
 * A call first tries the stack that its place of call had last, and then the one that followed that one
 * before. Failing both, it descends a decision tree: at the first witness that fails, the word found there
 * leads to the memo that goes on from it. Witnesses are always checked in order and only until one fails,
 * so no word is read that a walk would not read as well.
 *
 * The witnesses of Python frames follow the native ones, so no other program pays for them.
 *
 * A stack that is cut at the depth limit looks alike at every further level of a recursion, only lower in memory.
 * Such stacks have a tree of their own, whose memos are shifted to the caller's stack pointer. */
#pragma once

#include "process.h"
#include "unwind.h"

/* A return address, stack pointer and function; or a failed witness, the word found instead, and NULL. */
struct memo_key {
  uintptr_t first, second;
  const char *function;
};

struct memo {
  struct memo_key branch; /* its key in the tree */
  struct memo *next;      /* in its bucket */
  struct memo *follower;  /* what came after it the last time; only a guess */
  struct memo_key place;
  uint32_t site;
  uint32_t inherited; /* how many witnesses have held by the time that the tree leads here */
  /* The witnesses end in one that always fails, so that checking needs no bound. */
  const struct witness *end;
  struct witness witnesses[];
};

#define MEMO_BUCKET_BITS 12

/* One thread's memos. All are forgotten when the arena fills or a library is unloaded. */
struct memos {
  uint64_t unloads;
  size_t used, used_by_shallow;
  uint8_t *arena;
  struct memo *latest[1 << MEMO_BUCKET_BITS], *buckets[1 << MEMO_BUCKET_BITS];
};

/* Where an MPI function was called from; see CALLER. */
struct caller {
  const char *function;
  uintptr_t return_address, sp, frame_pointer;
};

#define CALLER(function)                                                                                \
  ((struct caller){function, (uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(), \
                   (uintptr_t)__builtin_frame_address(0)})

struct thread;

/* Finds the site by any means, walking the stack if it is new. Takes a caller's fields, to keep them in registers. */
EXPORTED uint32_t waitall_find_site(struct thread *thread, const char *function, uintptr_t return_address, uintptr_t sp,
                                    uintptr_t frame_pointer);
EXPORTED void waitall_forget_stacks(struct memos *memos);
void memos_release(struct memos *memos);

INLINE size_t memo_slot(struct memo_key key) {
  return (key.first * 5 + key.second) * 0x9e3779b97f4a7c15u >> (64 - MEMO_BUCKET_BITS);
}

INLINE bool same_key(const struct memo_key *a, struct memo_key b) {
  return LIKELY(a->first == b.first) && LIKELY(a->second == b.second) && LIKELY(a->function == b.function);
}

INLINE const struct witness *first_failing(const struct witness *witness) {
  for (;; witness += 8) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
      if (UNLIKELY(*witness[i].slot != witness[i].value)) return witness + i;
  }
}

INLINE bool memo_holds(const struct memo *memo, struct memo_key place) {
  return LIKELY(memo) && same_key(&memo->place, place) && LIKELY(first_failing(memo->witnesses) == memo->end);
}

/* Must precede memo_site after any change to the process. */
INLINE void memos_refresh(struct memos *memos) {
  if (memos->unloads != waitall_process.unloads) waitall_forget_stacks(memos);
}

INLINE uint32_t memo_site(struct memos *memos, struct thread *thread, struct caller caller) {
  struct memo_key place = {caller.return_address, caller.sp, caller.function};
  const struct memo *memo = memos->latest[memo_slot(place)];
  if (memo_holds(memo, place)) return memo->site;
  return waitall_find_site(thread, caller.function, caller.return_address, caller.sp, caller.frame_pointer);
}
