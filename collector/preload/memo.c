#include "memo.h"

#include <string.h>

#include "frames.h"
#include "objects.h"
#include "system.h"
#include "thread.h"

#define ARENA_SIZE (16u << 20)

void waitall_forget_stacks(struct memos *memos) {
  memos->unloads = waitall_process.unloads;
  if (memos->used) memset(memos->buckets, 0, sizeof memos->buckets);
  memos->used = 0;
}

void memos_release(struct memos *memos) {
  if (memos->arena) system_unmap(memos->arena, ARENA_SIZE);
}

static void remember(struct memos *memos, struct memo_key key, uint32_t site, const struct walk *walk, size_t checked) {
  static const uintptr_t zero;
  const struct witness *witnesses = walk->witnesses + checked;
  size_t count = walk->witness_count - checked;
  size_t size = sizeof(struct memo) + (count + 1) * sizeof *witnesses;
  if (!memos->arena && !(memos->arena = system_allocate(ARENA_SIZE))) return;
  if (memos->used + size > ARENA_SIZE) {
    waitall_forget_stacks(memos); /* the key may point into the arena, so this stack waits for its next call */
    return;
  }
  struct memo *memo = (struct memo *)(memos->arena + memos->used), **bucket = memo_bucket(memos, key);
  memos->used += size;
  *memo = (struct memo){*bucket, key, site, (uint32_t)checked, memo->witnesses + count};
  memcpy(memo->witnesses, witnesses, count * sizeof *witnesses);
  memo->witnesses[count] = (struct witness){&zero, 1};
  *bucket = memo;
}

uint32_t waitall_learn_site(struct thread *thread, const struct caller *caller, const struct memo *parent,
                            const struct witness *failed) {
  struct memo_key key = parent ? key_after(failed) : first_key(*caller);
  size_t checked = parent ? parent->inherited + (size_t)(failed - parent->witnesses) + 1 : 0;
  struct walk *walk = &thread->call_walk;
  struct log_lock lock;
  objects_refresh();
  unwind_caller(walk, thread->stack, caller->frame_pointer, caller->sp);
  log_lock(&lock);
  uint32_t site = site_of(walk, caller->function);
  log_unlock(&lock);
  if (walk->proven && walk->witness_count >= checked) remember(&thread->memos, key, site, walk, checked);
  return site;
}
