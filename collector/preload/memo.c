#include "memo.h"

#include <string.h>

#include "frames.h"
#include "objects.h"
#include "system.h"
#include "thread.h"

#define ARENA_SIZE (16u << 20)

void waitall_forget_stacks(struct memos *memos) {
  memos->unloads = waitall_process.unloads;
  if (!memos->used) return;
  memset(memos->latest, 0, sizeof memos->latest);
  memset(memos->buckets, 0, sizeof memos->buckets);
  memos->used = 0;
}

void memos_release(struct memos *memos) {
  if (memos->arena) system_unmap(memos->arena, ARENA_SIZE);
}

/* Where a search of the tree ended without a memo. */
struct dead_end {
  struct memo_key branch;
  size_t checked;
};

static struct memo *search(struct memos *memos, struct memo_key place, struct dead_end *end) {
  *end = (struct dead_end){place, 0};
  for (;;) {
    struct memo *memo = memos->buckets[memo_slot(end->branch)];
    while (memo && !same_key(&memo->branch, end->branch)) memo = memo->next;
    if (!memo) return NULL;
    const struct witness *failed = first_failing(memo->witnesses + memo->inherited);
    if (failed == memo->end) return memo;
    *end = (struct dead_end){{(uintptr_t)failed, *failed->slot, NULL}, (size_t)(failed - memo->witnesses) + 1};
  }
}

static void remember(struct memos *memos, struct memo_key place, struct dead_end end, uint32_t site,
                     const struct walk *walk) {
  static const uintptr_t zero;
  size_t count = walk->witness_count, size = sizeof(struct memo) + (count + 1) * sizeof(struct witness);
  if (!memos->arena && !(memos->arena = system_allocate(ARENA_SIZE))) return;
  if (memos->used + size > ARENA_SIZE) {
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

RARE static uint32_t learn(struct thread *thread, struct memo_key place, uintptr_t frame_pointer, struct dead_end end) {
  struct walk *walk = &thread->call_walk;
  struct log_lock lock;
  objects_refresh();
  unwind_caller(walk, thread->stack, frame_pointer, place.second);
  log_lock(&lock);
  uint32_t site = site_of(walk, place.function);
  log_unlock(&lock);
  if (walk->proven && walk->witness_count >= end.checked) remember(&thread->memos, place, end, site, walk);
  return site;
}

uint32_t waitall_find_site(struct thread *thread, const char *function, uintptr_t return_address, uintptr_t sp,
                           uintptr_t frame_pointer) {
  struct memo_key place = {return_address, sp, function};
  struct memo **latest = &thread->memos.latest[memo_slot(place)], *memo = *latest ? (*latest)->follower : NULL;
  if (!memo_holds(memo, place)) {
    struct dead_end end;
    if (!(memo = search(&thread->memos, place, &end))) return learn(thread, place, frame_pointer, end);
    if (*latest) (*latest)->follower = memo;
  }
  *latest = memo;
  return memo->site;
}
