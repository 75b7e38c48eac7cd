#include "memo.h"

#include <string.h>

#include "frames.h"
#include "objects.h"
#include "openmp.h"
#include "python.h"
#include "system.h"
#include "thread.h"

/* Shallow stacks may fill only a share of the arena. A recursion needs the rest: a long memo for every level. */
#define ARENA_SIZE (64u << 20)
#define SHALLOW_SHARE (16u << 20)
#define MOST_SHALLOW_WITNESSES 128

void waitall_forget_stacks(struct memos *memos) {
  memos->unloads = waitall_process.unloads;
  if (!memos->used) return;
  memset(memos->latest, 0, sizeof memos->latest);
  memset(memos->buckets, 0, sizeof memos->buckets);
  memos->used = memos->used_by_shallow = 0;
}

void memos_release(struct memos *memos) {
  if (memos->arena) system_unmap(memos->arena, ARENA_SIZE);
}

/* Where a search of the tree ended without a memo. */
struct dead_end {
  struct memo_key branch;
  size_t checked;
};

/* Returns the first witness that fails when the memo is shifted to this stack pointer, and the word found
 * there, shifted back. Of the words themselves, only those that point into the memo's frames move. */
static const struct witness *first_failing_shifted(const struct memo *memo, uintptr_t sp, uintptr_t *found) {
  uintptr_t own_sp = memo->place.second, shift = sp - own_sp, span = (uintptr_t)memo->end[-1].slot - own_sp;
  const struct witness *witness = memo->witnesses + memo->inherited;
  for (; witness < memo->end; witness++) {
    uintptr_t word = *(const uintptr_t *)((uintptr_t)witness->slot + shift);
    *found = word - sp <= span ? word - shift : word;
    if (*found != witness->value) break;
  }
  return witness;
}

INLINE struct memo *search(struct memos *memos, struct memo_key place, bool is_cut, struct dead_end *end) {
  *end = (struct dead_end){{place.first, is_cut ? 0 : place.second, place.function}, 0};
  for (;;) {
    struct memo *memo = memos->buckets[memo_slot(end->branch)];
    while (memo && !same_key(&memo->branch, end->branch)) memo = memo->next;
    if (!memo) return NULL;
    uintptr_t found = 0;
    const struct witness *failed =
        is_cut ? first_failing_shifted(memo, place.second, &found) : first_failing(memo->witnesses + memo->inherited);
    if (failed == memo->end) return memo;
    *end = (struct dead_end){{(uintptr_t)failed, is_cut ? found : *failed->slot, NULL}, (size_t)(failed - memo->witnesses) + 1};
  }
}

static void remember(struct memos *memos, struct memo_key place, struct dead_end end, uint32_t site,
                     const struct walk *walk) {
  static const uintptr_t zero;
  size_t count = walk->witness_count, size = sizeof(struct memo) + (count + 1) * sizeof(struct witness);
  if (!memos->arena && !(memos->arena = system_allocate(ARENA_SIZE))) return;
  if (count <= MOST_SHALLOW_WITNESSES) memos->used_by_shallow += size;
  if (memos->used + size > ARENA_SIZE || memos->used_by_shallow > SHALLOW_SHARE) {
    waitall_forget_stacks(memos); /* the branch may point into the arena, so this stack waits for its next call */
    return;
  }
  struct memo *memo = (struct memo *)(memos->arena + memos->used), **bucket = &memos->buckets[memo_slot(end.branch)];
  memos->used += size;
  *memo = (struct memo){.branch = end.branch, .next = *bucket, .place = place, .site = site,
                        .inherited = (uint32_t)end.checked, .end = memo->witnesses + count};
  memcpy(memo->witnesses, walk->witnesses, count * sizeof(struct witness));
  memo->witnesses[count] = (struct witness){&zero, 1};
  *bucket = memo;
}

OUT_OF_LINE static uint32_t learn(struct thread *thread, struct memo_key place, uintptr_t frame_pointer, struct dead_end end) {
  struct walk *walk = &thread->call_walk;
  struct log_lock lock;
  struct dead_end cut_end;
  const struct memo *cut = search(&thread->memos, place, true, &cut_end);
  if (cut) return cut->site;
  objects_refresh();
  unwind_caller(walk, thread->stack, frame_pointer, place.second, NULL);
  bool is_cut = walk->truncated && walk->depth == DEEPEST_STACK && !walk->has_passed_signal;
  log_lock(&lock);
  bool has_python = python_add_frames(walk, pthread_self());
  uint32_t site = site_of(walk, place.function, thread->nesting, openmp_origin(thread, walk));
  log_unlock(&lock);
  if (is_cut && !has_python) end = cut_end; /* Python's witnesses are off the stack, and cannot be shifted */
  if (walk->proven && walk->witness_count >= end.checked) remember(&thread->memos, place, end, site, walk);
  return site;
}

uint32_t waitall_find_site(struct thread *thread, const char *function, uintptr_t return_address, uintptr_t sp,
                           uintptr_t frame_pointer) {
  struct memo_key place = {return_address, sp, function};
  struct memo **latest = &thread->memos.latest[memo_slot(place)], *memo = *latest ? (*latest)->follower : NULL;
  if (!memo_holds(memo, place)) {
    struct dead_end end;
    if (!(memo = search(&thread->memos, place, false, &end))) return learn(thread, place, frame_pointer, end);
    if (*latest) (*latest)->follower = memo;
  }
  *latest = memo;
  return memo->site;
}
