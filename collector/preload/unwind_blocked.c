/* Walks a blocked thread's stack, and searches for the frame pointer if no callee has saved it.
 *
 * A frame of fixed size has it where its prologue says. In any other, each word that follows a call is tried as the
 * return address, from the lowest up. Most are stale, left by calls that have ended, and some of those still lead to the
 * root. But they join the live frames at a call that went elsewhere, so every call on the way is checked against the frame
 * below it. A candidate that passes is taken if it is the only one, or if its call names this function and no call
 * further up could have led here as well. */
#include <gnu/libc-version.h>

#include "shape.h"
#include "steps.h"

#define MOST_INSTRUCTIONS_IN_SEARCH 40000
#define LARGEST_SEARCHED_FRAME (1 << 20)

struct search {
  struct registers registers;
  struct code_range function;
  uintptr_t instruction, highest;
  size_t depth;
};

static void assume(struct walk *walk, const struct search *search, uintptr_t frame_pointer) {
  walk->registers = search->registers;
  walk->registers.value[REGISTER_FP] = frame_pointer;
  walk->registers.origin[REGISTER_FP] = ORIGIN_REGISTER;
  walk->depth = search->depth - 1;
  walk->certain_depth = search->depth;
}

static bool is_in_c_library(uintptr_t address) {
  struct object one, library;
  return object_at(address, &one) && object_at((uintptr_t)gnu_get_libc_version(), &library) && one.start == library.start;
}

/* Whether the call just reached, which has this link to the frame below, may be the true one instead. The C library's call
 * of main or of a thread's function lies on every stack, and what it calls is not called by name as well. */
static bool is_rival(struct walk *walk, const struct search *search, enum link link) {
  uintptr_t return_address = walk->registers.value[REGISTER_PC];
  if (walk->registers.value[REGISTER_SP] - 16 > search->highest) return false;
  enum link rival = link_between(&walk->code, return_address, search->function, &walk->rules);
  return rival == LINK_NAMED || (rival == LINK_POSSIBLE && link != LINK_NAMED && !is_in_c_library(return_address));
}

/* Walks on from a candidate, and says how well it holds. */
static enum link try_candidate(struct walk *walk, const struct search *search, uintptr_t frame_pointer, bool is_sure) {
  enum link first = LINK_IMPOSSIBLE;
  uintptr_t instruction = search->instruction;
  assume(walk, search, frame_pointer);
  for (size_t level = 0; level < DEEPEST_STACK && walk->code.allowance; level++) {
    walk->code.allowance--;
    bool has_rules = find_rules(walk, instruction), is_signal_frame = has_rules && walk->rules.is_signal_frame;
    struct code_range function = walk->rules.function;
    enum step last = walk_step(walk, &instruction);
    /* The root calls nothing but the C library's own start of a thread. */
    if (last != STEP_TAKEN) return last == STEP_AT_ROOT && level > 1 ? first : LINK_IMPOSSIBLE;
    if (is_sure) return follows_call(walk, instruction + 1) || find_rules(walk, instruction) ? LINK_NAMED : LINK_IMPOSSIBLE;
    bool is_handler = find_rules(walk, instruction) && walk->rules.is_signal_frame;
    enum link link = has_rules && !is_signal_frame && !is_handler ? link_between(&walk->code, instruction + 1, function, &walk->rules) : LINK_POSSIBLE;
    if (link == LINK_IMPOSSIBLE) return link;
    if (level == 0) first = link;
    else if (first == LINK_NAMED && is_rival(walk, search, link)) first = LINK_POSSIBLE;
  }
  walk->code.allowance = 0;
  return LINK_IMPOSSIBLE;
}

/* Returns 0 if in doubt. */
static uintptr_t find_frame_pointer(struct walk *walk, struct search *search, struct stack_bounds stack) {
  struct frame_shape shape = shape_of(&walk->code, search->function, search->instruction + 1);
  uintptr_t sp = search->registers.value[REGISTER_SP], lowest = (sp + shape.least_size) & -(uintptr_t)16, only = 0, word;
  if (shape.is_exact && try_candidate(walk, search, sp + shape.least_size, true)) return sp + shape.least_size;
  if (!is_on_stack(stack, sp)) return 0;
  search->highest = sp + shape.most_size < stack.high ? sp + shape.most_size : stack.high - 16;
  for (uintptr_t at = lowest; at <= search->highest && peek_word(&walk->stack, at + sizeof at, &word); at += 16) {
    if (at - lowest > LARGEST_SEARCHED_FRAME || !walk->code.allowance) return 0;
    if (is_on_stack(stack, word) || !is_in_object(word) || !follows_call(walk, word)) continue;
    enum link link = try_candidate(walk, search, at, false);
    if (link == LINK_IMPOSSIBLE) continue;
    if (only) return 0;
    if (link == LINK_NAMED) return at;
    only = at;
  }
  return walk->code.allowance ? only : 0;
}

bool unwind_blocked(struct walk *walk, struct stack_bounds stack, uintptr_t pc, uintptr_t sp) {
  walk_start(walk, stack, &walk->context);
  peephole_open(&walk->stack, 0, 0); /* the thread may end, and its stack be unmapped */
  walk->registers = (struct registers){.value = {[REGISTER_SP] = sp, [REGISTER_PC] = pc},
                                       .origin = {[REGISTER_SP] = ORIGIN_REGISTER, [REGISTER_PC] = ORIGIN_REGISTER}};
  if (!objects_hold()) return false;
  size_t found = walk_finish(walk, pc - 1, NULL);
  uintptr_t lost_at = walk->registers.value[REGISTER_PC] - 1;
  if (walk->truncated && walk->registers.origin[REGISTER_FP] == ORIGIN_UNDEFINED && found < DEEPEST_STACK &&
      find_rules(walk, lost_at)) {
    /* Frames that were dropped for want of a root get another chance. */
    size_t certain_depth = walk->depth;
    struct search search = {walk->registers, walk->rules.function, lost_at, 0, found};
    walk->code.allowance = MOST_INSTRUCTIONS_IN_SEARCH;
    uintptr_t frame_pointer = find_frame_pointer(walk, &search, stack);
    walk->code.allowance = MOST_INSTRUCTIONS;
    assume(walk, &search, frame_pointer);
    walk->depth = frame_pointer ? walk->depth : certain_depth;
    walk->certain_depth = certain_depth;
    if (frame_pointer) walk_finish(walk, lost_at, NULL);
  }
  objects_release();
  return !walk->truncated;
}
