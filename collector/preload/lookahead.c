#include "lookahead.h"

#include <string.h>

#define WORD sizeof(uintptr_t)

static struct save held_in(const struct way *way, uint8_t number, intptr_t offset) {
  if (number == NO_REGISTER) return (struct save){0};
  uintptr_t origin = way->registers.origin[number];
  return (struct save){0, way->registers.value[number] + (uintptr_t)offset, offset && origin > ORIGIN_PROVEN ? ORIGIN_REGISTER : origin};
}

static void set(struct way *way, uint8_t number, struct save word) {
  if (number == NO_REGISTER) return;
  way->registers.value[number] = word.value;
  way->registers.origin[number] = word.origin;
  way->has_set_fp |= number == REGISTER_FP;
}

static void move(struct way *way, uint8_t to, uint8_t from, intptr_t offset) {
  if (to == REGISTER_SP && from != REGISTER_SP && from != NO_REGISTER) {
    if (from == REGISTER_FP && !way->has_set_fp) way->uses_first_fp = true;
    else way->is_sp_borrowed = true;
  }
  set(way, to, held_in(way, from, offset));
}

static bool is_in_frame(const struct way *way, uint8_t base) {
  return (base == REGISTER_SP || base == REGISTER_FP) && way->registers.origin[base] != ORIGIN_UNDEFINED;
}

static struct save *save_at(struct way *way, uintptr_t address) {
  for (size_t i = 0; i < way->save_count; i++)
    if (way->saves[i].address == address) return &way->saves[i];
  return NULL;
}

static void store(struct way *way, uint8_t base, intptr_t offset, uint8_t from) {
  if (!is_in_frame(way, base)) return;
  uintptr_t address = way->registers.value[base] + (uintptr_t)offset;
  struct save *save = save_at(way, address);
  size_t room = COUNT_OF(way->saves) / (is_preserved(from) ? 1 : 2); /* data must not crowd out the saved registers */
  if (!save && way->save_count < room) save = &way->saves[way->save_count++];
  if (!save) return;
  *save = held_in(way, from, 0);
  save->address = address;
}

static void load(struct way *way, struct peephole *stack, uint8_t to, uint8_t base, intptr_t offset) {
  struct save word = {0};
  if (is_in_frame(way, base)) {
    uintptr_t address = way->registers.value[base] + (uintptr_t)offset;
    const struct save *save = save_at(way, address);
    /* The frame pointer may hold mere data, so what it points at is no witness. */
    if (save) word = *save;
    else if (peek_word(stack, address, &word.value)) word.origin = base == REGISTER_SP ? address : ORIGIN_REGISTER;
  }
  way->is_sp_borrowed |= to == REGISTER_SP;
  set(way, to, word);
}

static void pop(struct way *way, struct peephole *stack, uint8_t to) {
  load(way, stack, to, REGISTER_SP, 0);
  if (to != REGISTER_SP) way->registers.value[REGISTER_SP] += WORD;
}

static bool is_new(struct lookahead *ahead, uintptr_t address) {
  size_t bit = hash_mix(0, address) % (8 * sizeof ahead->seen);
  bool is_seen = ahead->seen[bit / 8] >> bit % 8 & 1;
  ahead->seen[bit / 8] |= (uint8_t)(1 << bit % 8);
  return !is_seen;
}

/* Goes the way that leads further on, which leaves loops and avoids cold code, and keeps the other for later. */
static bool branch(struct lookahead *ahead, uintptr_t one, uintptr_t other) {
  uintptr_t *pc = &ahead->way.registers.value[REGISTER_PC], near = one < other ? one : other, far = one ^ other ^ near;
  if (!is_new(ahead, far)) return is_new(ahead, *pc = near);
  if (ahead->fork_count < COUNT_OF(ahead->forks)) {
    *pc = near;
    ahead->forks[ahead->fork_count++] = ahead->way;
  }
  *pc = far;
  return true;
}

/* Past a call that never returns lies another function, which gives itself away: its stack is a word out of line.
 * A call that is itself out of line is to a leaf that the compiler knows, which returns. */
static bool is_aligned(const struct way *way, uintptr_t remainder) {
  return way->registers.origin[REGISTER_SP] == ORIGIN_UNDEFINED || way->registers.value[REGISTER_SP] % 16 == remainder;
}

static bool can_return(const struct way *way) {
  return way->registers.origin[REGISTER_SP] != ORIGIN_UNDEFINED && (!way->has_called || is_aligned(way, WORD));
}

/* Returns whether the current way ends in a return. */
static bool follow(struct lookahead *ahead, struct code_reader *code, struct peephole *stack) {
  struct way *way = &ahead->way;
  uintptr_t *pc = &way->registers.value[REGISTER_PC];
  for (struct instruction it; instruction_at(code, *pc, &it);) {
    *pc = it.next;
    switch (it.effect) {
    case EFFECT_NONE: break;
    case EFFECT_PUSH:
      store(way, REGISTER_SP, -(intptr_t)WORD, it.from);
      way->registers.value[REGISTER_SP] -= WORD;
      break;
    case EFFECT_POP: pop(way, stack, it.to); break;
    case EFFECT_ALIGN:
    case EFFECT_MOVE: move(way, it.to, it.from, it.offset); break;
    case EFFECT_LOAD: load(way, stack, it.to, it.from, it.offset); break;
    case EFFECT_STORE: store(way, it.to, it.offset, it.from); break;
    case EFFECT_LEAVE:
      move(way, REGISTER_SP, REGISTER_FP, 0);
      pop(way, stack, REGISTER_FP);
      break;
    case EFFECT_CALL:
      if (way->has_called && !is_aligned(way, 0)) return false;
      way->has_called = is_aligned(way, 0);
      break;
    case EFFECT_JUMP:
      /* Through the table of imports it is a tail call. Through a register it may as well be a switch. */
      if (!it.target) return it.target_slot && can_return(way);
      if (!is_new(ahead, *pc = it.target)) return false;
      break;
    case EFFECT_BRANCH:
      if (!branch(ahead, it.next, it.target)) return false;
      break;
    case EFFECT_RETURN: return can_return(way);
    case EFFECT_TRAP: return false;
    }
  }
  return false;
}

bool look_ahead(struct lookahead *ahead, struct code_reader *code, struct peephole *stack, const struct registers *registers,
                bool has_called) {
  memset(ahead->seen, 0, sizeof ahead->seen);
  ahead->forks[0] = (struct way){.registers = *registers, .has_called = has_called && registers->value[REGISTER_SP] % 16 == 0};
  for (ahead->fork_count = 1; ahead->fork_count;) {
    ahead->way = ahead->forks[--ahead->fork_count];
    if (follow(ahead, code, stack)) return true;
  }
  return false;
}
