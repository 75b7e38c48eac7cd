/* Follows each OpenMP thread: whose region it is in, and whether it works or waits. gomp.c and ompt.c tell of
 * the changes, and samples read the result. */
#pragma once

#include "memo.h"

#define DEEPEST_REGION 16
#define CACHE_LINE 128

enum activity {
  WORKING,
  WAITING,
  AT_LOCK, /* waiting for a lock, or to enter a critical, atomic or ordered section */
  AT_EDGE, /* waiting for a region's threads to start, or to end */
};

/* A leader keeps these from one region to the next and changes only what differs, so that workers find them in
 * their own caches. */
struct region {
  void *reductions; /* libgomp looks for this at the start of a body's data */
  void (*body)(void *);
  void *data;
  struct member *leader;
  uint32_t site, level, team;
};

/* An OpenMP thread. It is never freed, since idle workers refer to their last region. */
struct member {
  volatile enum activity activity;
  /* A sample found it in the program's code, although it waits: libgomp runs tasks unannounced. */
  volatile bool runs_task;
  volatile bool has_yielded; /* since its activity was last set */
  bool is_taken;
  /* The number of the thread that opened the outermost region, or 0. */
  volatile uint32_t team;
  /* How many regions it has open. */
  volatile uint32_t depth;
  /* The last region that it joined as a worker, and the site which that had. */
  const struct region *volatile joined;
  volatile uintptr_t origin;
  struct member *next;
  struct region regions[DEEPEST_REGION] __attribute__((aligned(CACHE_LINE)));
};

#define SET_IF_CHANGED(place, value) ((place) == (value) ? (void)0 : (void)((place) = (value)))

INLINE void member_does(struct member *member, enum activity activity) {
  member->activity = activity;
  member->runs_task = member->has_yielded = false;
}

/* Returns NULL for a region that is not followed. The caller's function is the runtime's entry. */
struct region *region_open(struct caller caller, const char *runtime);
/* The calling thread starts on the region's body. Returns NULL if it is not recorded. */
struct member *region_enter(const struct region *region);
void region_close(const struct region *region);

/* Where a thread stands in its team at one instant. */
struct team_sample {
  /* The fields of a Team record. The leader is 0 for a thread of no team. */
  uint32_t leader, waits, waiting, working;
  /* Sites, or 0: that which a worker's stack continues, and that of the thread's innermost region. */
  uint32_t origin, opener;
  bool is_idle, is_at_edge, is_at_lock, is_nested;
};

/* Notes a yield of the calling thread, and tells whether its last was in the same wait. */
bool openmp_yields_again(const struct thread *thread);

/* These are safe in a signal handler, and for another thread. */

/* Takes the place of frame_of for any sample of any thread. The walk is NULL where there is none, as within an
 * MPI call; given one, this needs the log's lock. */
uint32_t openmp_sample(const struct thread *thread, const struct walk *walk, struct team_sample *sample);

/* Adds the walk to a sample that was taken without it, since a team may change in the time that a walk takes. */
uint32_t openmp_frame(const struct thread *thread, const struct walk *walk, struct team_sample *sample);
/* Whether a thread that has slept since a sample needs a new one: its region has closed, or others have come to wait for it. */
bool openmp_is_outdated(const struct thread *thread, const struct team_sample *sample);

/* Returns the site that the calling thread's stack continues, or 0, and makes it a witness of the walk. */
uint32_t openmp_origin(const struct thread *thread, struct walk *walk);

/* These need the log's lock, or a process of one thread. */

void openmp_retire(struct thread *thread);
/* Starts afresh, for the log of a forked child. */
void openmp_forget(void);
