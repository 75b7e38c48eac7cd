/* A region costs its leader one remembered stack, and each thread a few stores to memory of its own. All else is left
 * to samples: one counts its team's threads by their activity, and finds a worker idle if its region has closed. */
#include "openmp.h"

#include "definitions.h"
#include "frames.h"
#include "system.h"
#include "thread.h"

/* Changed under the log's lock, and read without it. */
static struct member *_Atomic members;
static bool has_named_runtime;

RARE static struct member *new_member(struct thread *thread) {
  struct log_lock lock;
  log_lock(&lock);
  struct member *member = members;
  while (member && member->is_taken) member = member->next;
  if (!member && (member = system_allocate(sizeof *member))) {
    for (uint32_t level = 0; level < DEEPEST_REGION; level++) member->regions[level] = (struct region){.leader = member, .level = level};
    member->next = members;
    members = member;
  }
  if (member) member->is_taken = true;
  thread->member = member;
  log_unlock(&lock);
  return member;
}

INLINE struct member *own_member(void) {
  struct thread *thread = waitall_self;
  if (UNLIKELY(!waitall_process.active) || (UNLIKELY(!thread) && !(thread = waitall_adopt_thread()))) return NULL;
  return LIKELY(thread->member) ? thread->member : new_member(thread);
}

RARE static void found_team(struct thread *thread, const char *runtime) {
  struct log_lock lock;
  log_lock(&lock);
  thread_announce(thread);
  thread->member->team = thread->number;
  if (!has_named_runtime) {
    define_begin(WIRE_OPENMP);
    define_text(runtime);
    define_end();
  }
  has_named_runtime = true;
  log_unlock(&lock);
}

struct region *region_open(struct caller caller, const char *runtime) {
  struct member *member = own_member();
  if (!member || member->depth == DEEPEST_REGION) return NULL;
  struct thread *thread = waitall_self;
  if (UNLIKELY(!member->team)) found_team(thread, runtime);
  struct region *region = &member->regions[member->depth];
  memos_refresh(&thread->memos);
  uint32_t site = memo_site(&thread->memos, thread, caller), team = member->team;
  SET_IF_CHANGED(region->site, site);
  SET_IF_CHANGED(region->team, team);
  PUBLISH(member->depth, region->level + 1);
  member_does(member, AT_EDGE);
  return region;
}

struct member *region_enter(const struct region *region) {
  struct member *member = own_member();
  if (!member) return NULL;
  if (member != region->leader) {
    member->joined = region;
    member->origin = region->site;
    member->team = region->team;
  }
  member_does(member, WORKING);
  return member;
}

void region_close(const struct region *region) {
  member_does(region->leader, WORKING);
  region->leader->depth = region->level;
}

static bool is_waiting(const struct member *member) { return member->activity != WORKING && !member->runs_task; }

bool openmp_yields_again(const struct thread *thread) {
  struct member *member = thread->member;
  if (!member) return false;
  bool had_yielded = member->has_yielded;
  member->has_yielded = true;
  return had_yielded && is_waiting(member);
}

static struct team_sample place_of(const struct member *member) {
  const struct region *joined = member->joined;
  uint32_t depth = member->depth, origin = (uint32_t)member->origin;
  enum activity activity = member->activity;
  return (struct team_sample){
      .leader = member->team,
      .waits = activity != WORKING,
      .origin = origin,
      .opener = depth ? member->regions[depth - 1].site : origin,
      .is_idle = joined && !depth && (joined->leader->depth <= joined->level || joined->site != origin),
      .is_nested = depth + (origin != 0) > 1,
      .is_at_lock = activity == AT_LOCK,
      .is_at_edge = activity == AT_EDGE};
}

static uint32_t *own_count(struct team_sample *sample) { return sample->waits ? &sample->waiting : &sample->working; }

uint32_t openmp_frame(const struct thread *thread, const struct walk *walk, struct team_sample *sample) {
  if (!sample->leader) return frame_of(walk);
  bool was_to_wait = sample->waits;
  --*own_count(sample);
  uint32_t frame = frame_in_team(walk, sample);
  ++*own_count(sample);
  thread->member->runs_task = was_to_wait && !sample->waits && !sample->is_idle;
  return frame;
}

uint32_t openmp_sample(const struct thread *thread, const struct walk *walk, struct team_sample *sample) {
  const struct member *member = thread->member;
  *sample = member ? place_of(member) : (struct team_sample){0};
  for (const struct member *other = members; other && sample->leader; other = other->next)
    if (other != member && other->team == sample->leader) ++*(is_waiting(other) ? &sample->waiting : &sample->working);
  if (thread->site) sample->waits = false;
  ++*own_count(sample);
  return walk ? openmp_frame(thread, walk, sample) : 0;
}

bool openmp_is_outdated(const struct thread *thread, const struct team_sample *sample) {
  struct team_sample now;
  openmp_sample(thread, NULL, &now);
  return now.is_idle != sample->is_idle || (!sample->waits && !now.waits && now.waiting != sample->waiting);
}

uint32_t openmp_origin(const struct thread *thread, struct walk *walk) {
  const struct member *member = thread->member;
  if (!member || !member->origin || walk->truncated) return 0;
  if (walk->witness_count == MOST_WITNESSES) walk->proven = false;
  else walk->witnesses[walk->witness_count++] = (struct witness){(const uintptr_t *)&member->origin, member->origin};
  return (uint32_t)member->origin;
}

static void leave_team(struct member *member) {
  member->team = 0;
  member->joined = NULL;
  member->origin = 0;
  member_does(member, WORKING);
}

static void release(struct member *member) {
  leave_team(member);
  member->depth = 0;
  member->is_taken = false;
}

void openmp_retire(struct thread *thread) {
  if (thread->member) release(thread->member);
}

void openmp_forget(void) {
  has_named_runtime = false;
  for (struct member *member = members; member; member = member->next) {
    for (size_t level = 0; level < DEEPEST_REGION; level++) member->regions[level].site = member->regions[level].team = 0;
    /* The surviving thread may be within regions, which it will close. */
    if (waitall_self && member == waitall_self->member) leave_team(member);
    else release(member);
  }
}
