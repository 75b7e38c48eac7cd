#include "shape.h"

#include "objects.h"

#define LONGEST_PROLOGUE 32 /* instructions */
#define LONGEST_READ_FUNCTION 4096 /* bytes */
/* A guarded stack grows by a page at a time, maybe in a loop. */
#define PROBE_STEP 4096

static bool is_move(const struct instruction *it, uint8_t to, uint8_t from) {
  return it->effect == EFFECT_MOVE && it->to == to && it->from == from;
}

struct frame_shape shape_of(struct code_reader *code, struct code_range function, uintptr_t pc) {
  enum { BEFORE, IN_PROLOGUE, AFTER } part = BEFORE;
  struct frame_shape shape = {0, 0, true};
  bool is_bounded = true;
  intptr_t arguments = 0; /* what lies on the stack beyond the prologue's share */
  uint64_t unsaved = PRESERVED_REGISTERS;
  struct instruction it;
  for (uintptr_t at = function.start; at < function.end; at = it.next) {
    if (!instruction_at(code, at, &it)) return (struct frame_shape){shape.least_size, ANY_SIZE, false};
    bool is_push = it.effect == EFFECT_PUSH, is_step = is_move(&it, REGISTER_SP, REGISTER_SP);
    intptr_t growth = is_push ? 8 : is_step ? -it.offset : it.effect == EFFECT_POP && !is_preserved(it.to) ? -8 : 0;
    bool sets_sp = (it.effect == EFFECT_MOVE || it.effect == EFFECT_LOAD) && it.to == REGISTER_SP;
    if (growth > 0) shape.most_size += (uintptr_t)growth;
    if (part == BEFORE) {
      if (is_move(&it, REGISTER_FP, REGISTER_SP) && !it.offset) part = IN_PROLOGUE;
    } else if (part == IN_PROLOGUE && growth > 0) {
      shape.least_size += (uintptr_t)growth;
      if (is_push && unsaved >> it.from & 1) unsaved ^= (uint64_t)1 << it.from;
      else part = AFTER;
      /* What seemed the prologue's last push may be the first call's argument. */
      if (is_push && part == AFTER) shape.is_exact = false;
    } else if (growth) {
      if (arguments + growth >= 0) arguments += growth; /* or else it is an epilogue */
    } else if (it.effect >= EFFECT_CALL) {
      part = AFTER;
    } else if (it.effect == EFFECT_ALIGN) {
      shape.most_size += (uintptr_t)it.offset;
      shape.is_exact = false;
    } else if (sets_sp && !is_move(&it, REGISTER_SP, REGISTER_FP)) {
      is_bounded = false;
    }
    if (growth == PROBE_STEP) is_bounded = false;
    if (it.next == pc) shape.is_exact &= part != BEFORE && !arguments;
  }
  return is_bounded && part != BEFORE ? shape : (struct frame_shape){shape.least_size, ANY_SIZE, false};
}

bool opens_frame(struct code_reader *code, struct code_range function, uintptr_t pc) {
  struct instruction it = {.next = function.start};
  for (int i = 0; i < LONGEST_PROLOGUE && it.next < pc && instruction_at(code, it.next, &it); i++)
    if (it.effect == EFFECT_PUSH || it.effect == EFFECT_ALIGN || (it.effect == EFFECT_MOVE && it.to == REGISTER_SP)) return true;
  return false;
}

/* Returns where a call or jump ends up, past a stub that jumps through the table of imports, or 0. */
static uintptr_t destination(struct code_reader *code, struct instruction it) {
  uintptr_t target = it.target;
  if (target) {
    bool is_read = instruction_at(code, target, &it);
    if (is_read && it.effect == EFFECT_NONE) is_read = instruction_at(code, it.next, &it); /* a landing pad */
    if (!is_read || it.effect != EFFECT_JUMP || !it.target_slot) return target;
  }
  return it.target_slot && peek_word(&code->peephole, it.target_slot, &target) ? target : 0;
}

enum link link_between(struct code_reader *code, uintptr_t return_address, struct code_range function, struct frame_rules *rules) {
  struct instruction it;
  struct object object;
  if (!call_before(code, return_address, &it)) return LINK_IMPOSSIBLE;
  if (it.target == function.start) return LINK_NAMED;
  uintptr_t called = destination(code, it);
  if (is_in_range(function, called)) return LINK_NAMED;
  if (!called || !object_at(called, &object) || !cfi_rules(object.frame_index, called, rules)) return LINK_POSSIBLE;

  /* Another function was called, which may have left by a jump. */
  if (rules->function.end - rules->function.start > LONGEST_READ_FUNCTION) return LINK_POSSIBLE;
  enum link link = LINK_IMPOSSIBLE;
  for (uintptr_t at = rules->function.start; at < rules->function.end; at = it.next) {
    if (!instruction_at(code, at, &it)) return LINK_POSSIBLE;
    if ((it.effect != EFFECT_JUMP && it.effect != EFFECT_BRANCH) || is_in_range(rules->function, it.target)) continue;
    if (is_in_range(function, it.target) || is_in_range(function, destination(code, it))) return LINK_NAMED;
    link = LINK_POSSIBLE;
  }
  return link;
}
