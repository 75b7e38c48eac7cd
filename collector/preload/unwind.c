#include "unwind.h"

#include <gnu/libc-version.h>

#include "dwarf.h"
#include "objects.h"
#include "shape.h"

enum {
  OP_DEREF = 0x06, OP_CONST1U = 0x08, OP_CONST8S = 0x0f, OP_CONSTU, OP_CONSTS, OP_DUP, OP_DROP, OP_AND = 0x1a,
  OP_MINUS = 0x1c, OP_MUL = 0x1e, OP_OR = 0x21, OP_PLUS, OP_PLUS_UCONST, OP_SHL, OP_SHR, OP_GE = 0x2a,
  OP_LIT0 = 0x30, OP_LIT31 = 0x4f, OP_BREG0 = 0x70, OP_BREG31 = 0x8f,
};

/* A leaf function may keep data below its stack pointer. */
#define RED_ZONE 128

/* Bounds on one walk: instructions decoded, and how far above the stack pointer a frame pointer is looked for. */
#define MOST_INSTRUCTIONS 20000
#define MOST_INSTRUCTIONS_IN_SEARCH 40000
#define LARGEST_SEARCHED_FRAME (1 << 20)

/* Only a register that decides something needs a witness; most saved ones hold the program's data. */
static bool use_register(struct walk *walk, struct registers *registers, uint64_t number, uintptr_t *value) {
  if (number >= REGISTER_COUNT || registers->origin[number] == ORIGIN_UNDEFINED) return false;
  *value = registers->value[number];
  if (registers->origin[number] == ORIGIN_REGISTER) walk->proven = false;
  if (registers->origin[number] > ORIGIN_PROVEN) add_witness(walk, registers->origin[number], *value);
  registers->origin[number] = ORIGIN_PROVEN;
  return true;
}

static bool combine(uint8_t code, uintptr_t *left, uintptr_t right) {
  switch (code) {
  case OP_AND: *left &= right; return true;
  case OP_OR: *left |= right; return true;
  case OP_PLUS: *left += right; return true;
  case OP_MINUS: *left -= right; return true;
  case OP_MUL: *left *= right; return true;
  case OP_SHL: *left <<= right % 64; return true;
  case OP_SHR: *left >>= right % 64; return true;
  case OP_GE: *left = (intptr_t)*left >= (intptr_t)right; return true;
  default: return false;
  }
}

/* Knows the operations that compilers, linkers and the C library use in frame rules. */
static bool evaluate(struct walk *walk, const uint8_t *at, uintptr_t cfa, uintptr_t *result) {
  uintptr_t stack[16] = {cfa}, *top = stack;
  uint64_t size = dwarf_unsigned(&at);
  for (const uint8_t *end = at + size; at < end;) {
    uint8_t code = *at++;
    if (top == &stack[COUNT_OF(stack) - 1]) return false;
    if (code >= OP_LIT0 && code <= OP_LIT31) {
      *++top = code - OP_LIT0;
    } else if (code >= OP_BREG0 && code <= OP_BREG31) {
      if (!use_register(walk, &walk->registers, code - OP_BREG0, ++top)) return false;
      *top += (uintptr_t)dwarf_signed(&at);
    } else if (code >= OP_CONST1U && code <= OP_CONST8S) {
      size_t width = (size_t)1 << (code - OP_CONST1U) / 2;
      *++top = code & 1 ? (uintptr_t)dwarf_fixed_signed(&at, width) : dwarf_fixed(&at, width);
    } else if (code == OP_CONSTU || code == OP_CONSTS) {
      *++top = code == OP_CONSTU ? dwarf_unsigned(&at) : (uintptr_t)dwarf_signed(&at);
    } else if (code == OP_PLUS_UCONST) {
      *top += dwarf_unsigned(&at);
    } else if (code == OP_DUP) {
      top[1] = top[0];
      top++;
    } else if (code == OP_DEREF) {
      uintptr_t address = *top;
      if (!peek_word(&walk->stack, address, top)) return false;
      add_witness(walk, address, *top);
    } else if (top-- == stack || (code != OP_DROP && !combine(code, top, top[1]))) {
      return false;
    }
  }
  *result = *top;
  return true;
}

/* Works out what one register held in the caller. */
static void restore(struct walk *walk, size_t number, uintptr_t cfa) {
  struct rule rule = walk->rules.row.registers[number];
  uintptr_t *value = &walk->caller.value[number], *origin = &walk->caller.origin[number];
  *origin = ORIGIN_UNDEFINED;
  if (rule.kind == RULE_UNDEFINED) return;
  if (rule.kind == RULE_SAME || rule.kind == RULE_IN_REGISTER) {
    size_t source = rule.kind == RULE_SAME ? number : (size_t)rule.number;
    if (source >= REGISTER_COUNT) return;
    *value = walk->registers.value[source];
    *origin = walk->registers.origin[source];
    return;
  }
  uintptr_t address = cfa + (uintptr_t)rule.number;
  bool is_expression = rule.kind == RULE_SAVED_AT_EXPRESSION || rule.kind == RULE_IS_EXPRESSION;
  if (is_expression && !evaluate(walk, rule.expression, cfa, &address)) return;
  if (rule.kind == RULE_IS_OFFSET || rule.kind == RULE_IS_EXPRESSION) {
    *value = address;
    *origin = ORIGIN_PROVEN;
  } else if (peek_word(&walk->stack, address, value)) {
    *origin = address;
  }
}

enum step { STEP_TAKEN, STEP_AT_ROOT, STEP_AT_ZERO, STEP_LOST };

static bool find_rules(struct walk *walk, uintptr_t instruction) {
  struct object object;
  return object_at(instruction, &object) && cfi_rules(object.frame_index, instruction, &walk->rules);
}

/* Works out the caller's registers by the rules. */
static enum step follow_rules(struct walk *walk) {
  struct frame_rules *rules = &walk->rules;
  uintptr_t cfa, return_address;
  if (rules->row.cfa_expression) {
    if (!evaluate(walk, rules->row.cfa_expression, 0, &cfa)) return STEP_LOST;
  } else {
    if (!use_register(walk, &walk->registers, rules->row.cfa_register, &cfa)) return STEP_LOST;
    cfa += (uintptr_t)rules->row.cfa_offset;
  }
  for (size_t number = 0; number < REGISTER_COUNT; number++) restore(walk, number, cfa);
  if (rules->row.registers[REGISTER_SP].kind == RULE_SAME) {
    walk->caller.value[REGISTER_SP] = cfa;
    walk->caller.origin[REGISTER_SP] = ORIGIN_PROVEN;
  }
  if (!use_register(walk, &walk->caller, rules->return_register, &return_address)) return STEP_LOST;
  return_address = machine_code_address(return_address);
  if (!return_address) return STEP_AT_ZERO;
  /* A caller's frame lies higher, unless a signal handler has a stack of its own. */
  if (cfa < walk->registers.value[REGISTER_SP] && !rules->is_signal_frame) return STEP_LOST;
  walk->caller.value[REGISTER_PC] = return_address;
  return STEP_TAKEN;
}

static bool follows_call(struct walk *walk, uintptr_t address) { return call_before(&walk->code, address, &(struct instruction){0}); }

static bool is_in_object(uintptr_t address) { return object_at(address, &(struct object){0}); }

/* Works out the caller's registers by the code. */
static bool follow_code(struct walk *walk) {
  struct way *way = &walk->ahead.way;
  uintptr_t pc = walk->registers.value[REGISTER_PC], return_address, unused;
  if (!look_ahead(&walk->ahead, &walk->code, &walk->stack, &walk->registers, walk->is_at_call)) return false;
  uintptr_t slot = way->registers.value[REGISTER_SP], sp = slot + sizeof slot;
  /* No witness vouches for these, since code in no file may be rewritten. A cut stack is better than a walk at every call. */
  if (walk->proven && (way->is_sp_borrowed || !is_in_object(pc))) return false;
  if (way->uses_first_fp) use_register(walk, &walk->registers, REGISTER_FP, &unused);
  if (sp <= walk->registers.value[REGISTER_SP] || !peek_word(&walk->stack, slot, &return_address)) return false;
  add_witness(walk, slot, return_address);
  if (!follows_call(walk, return_address) && !(find_rules(walk, return_address - 1) && walk->rules.is_signal_frame)) return false;

  walk->caller = way->registers;
  for (size_t number = 0; number < REGISTER_COUNT; number++)
    if (!is_preserved(number)) walk->caller.origin[number] = ORIGIN_UNDEFINED;
  walk->caller.value[REGISTER_SP] = sp;
  walk->caller.value[REGISTER_PC] = return_address;
  walk->caller.origin[REGISTER_SP] = walk->caller.origin[REGISTER_PC] = ORIGIN_PROVEN;
  if (walk->certain_depth > walk->depth) walk->certain_depth = walk->depth;
  return true;
}

/* Moves from the frame of one instruction to its caller's, and to the instruction that called. */
static enum step step(struct walk *walk, uintptr_t *instruction) {
  const struct frame_rules *rules = &walk->rules;
  bool has_rules = find_rules(walk, *instruction), is_signal_frame = has_rules && rules->is_signal_frame;
  if (has_rules && rules->row.registers[rules->return_register].kind == RULE_UNDEFINED) return STEP_AT_ROOT;
  if (has_rules && rules->is_bare) {
    /* Hand-written code often declares rules and gives none. */
    if (walk->stack.safe_to) peephole_open(&walk->code.peephole, rules->function.start, rules->function.end);
    has_rules = !opens_frame(&walk->code, rules->function, walk->registers.value[REGISTER_PC]);
  }
  enum step result = has_rules ? follow_rules(walk) : STEP_LOST;

  uintptr_t pc = walk->caller.value[REGISTER_PC];
  if (result != STEP_TAKEN || !(is_signal_frame || is_in_object(pc) || follows_call(walk, pc))) {
    if (follow_code(walk)) is_signal_frame = false;
    else if (result != STEP_TAKEN) return result;
  }
  walk->has_passed_signal |= is_signal_frame;
  walk->is_at_call = !is_signal_frame;
  walk->registers = walk->caller;
  *instruction = walk->registers.value[REGISTER_PC] - !is_signal_frame;
  return STEP_TAKEN;
}

static void start(struct walk *walk, struct stack_bounds stack, const ucontext_t *context) {
  machine_registers(context, walk->registers.value);
  for (size_t i = 0; i < REGISTER_COUNT; i++) walk->registers.origin[i] = ORIGIN_REGISTER;
  uintptr_t sp = walk->registers.value[REGISTER_SP];
  bool on_own_stack = sp >= stack.low + RED_ZONE && sp < stack.high;
  peephole_open(&walk->stack, sp - RED_ZONE, on_own_stack ? stack.high : 0);
  peephole_open(&walk->code.peephole, 0, 0);
  walk->code.allowance = MOST_INSTRUCTIONS;
  walk->certain_depth = DEEPEST_STACK;
  walk->depth = walk->witness_count = 0;
  walk->truncated = true;
  walk->proven = walk->has_passed_signal = walk->is_at_call = false;
}

/* Returns how many frames it found, kept or not. */
static size_t finish(struct walk *walk, uintptr_t instruction, bool (*stops_at)(uintptr_t)) {
  enum step last = STEP_TAKEN;
  while (last == STEP_TAKEN && walk->depth < DEEPEST_STACK) {
    walk->frames[walk->depth++] = instruction;
    if (stops_at && stops_at(instruction)) break;
    last = step(walk, &instruction);
  }
  /* Some stacks end in a zero, but so does many a wrong turn. */
  bool is_certain = walk->certain_depth == DEEPEST_STACK;
  walk->truncated = last != STEP_AT_ROOT && !(last == STEP_AT_ZERO && is_certain);
  size_t found = walk->depth;
  if (walk->truncated && last != STEP_TAKEN && !is_certain) walk->depth = walk->certain_depth;
  return found;
}

void unwind_interrupted(struct walk *walk, struct stack_bounds stack, const ucontext_t *context) {
  start(walk, stack, context);
  finish(walk, walk->registers.value[REGISTER_PC], NULL);
}

/* The search for a frame pointer that no callee has saved.
 *
 * A frame of fixed size has it where its prologue says. In any other, each word that follows a call is tried as the
 * return address, from the lowest up. Most are stale, left by calls that have ended, and some of those still lead to the
 * root. But they join the live frames at a call that went elsewhere, so every call on the way is checked against the frame
 * below it. A candidate that passes is taken if it is the only one, or if its call names this function and no call
 * further up could have led here as well. */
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
    enum step last = step(walk, &instruction);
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
  start(walk, stack, &walk->context);
  peephole_open(&walk->stack, 0, 0); /* the thread may end, and its stack be unmapped */
  walk->registers = (struct registers){.value = {[REGISTER_SP] = sp, [REGISTER_PC] = pc},
                                       .origin = {[REGISTER_SP] = ORIGIN_REGISTER, [REGISTER_PC] = ORIGIN_REGISTER}};
  if (!objects_hold()) return false;
  size_t found = finish(walk, pc - 1, NULL);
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
    if (frame_pointer) finish(walk, lost_at, NULL);
  }
  objects_release();
  return !walk->truncated;
}

void unwind_caller(struct walk *walk, struct stack_bounds stack, uintptr_t frame_pointer, uintptr_t caller_sp,
                   bool (*stops_at)(uintptr_t instruction)) {
  getcontext(&walk->context);
  start(walk, stack, &walk->context);
  uintptr_t instruction = walk->registers.value[REGISTER_PC] - 1;
  while (walk->registers.value[REGISTER_SP] < caller_sp)
    if (step(walk, &instruction) != STEP_TAKEN) return;

  /* The proof starts at the caller. What our own frames saved is not there on a later call. */
  for (size_t i = 0; i < REGISTER_COUNT; i++)
    if (i != REGISTER_SP && walk->registers.origin[i] != ORIGIN_UNDEFINED && walk->registers.origin[i] < frame_pointer)
      walk->registers.origin[i] = ORIGIN_REGISTER;
  walk->witness_count = 0;
  walk->proven = true;
  finish(walk, instruction, stops_at);
}
