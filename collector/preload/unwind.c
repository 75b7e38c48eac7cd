#include "unwind.h"

#include "dwarf.h"
#include "objects.h"
#include "shape.h"
#include "steps.h"

enum {
  OP_DEREF = 0x06, OP_CONST1U = 0x08, OP_CONST8S = 0x0f, OP_CONSTU, OP_CONSTS, OP_DUP, OP_DROP, OP_AND = 0x1a,
  OP_MINUS = 0x1c, OP_MUL = 0x1e, OP_OR = 0x21, OP_PLUS, OP_PLUS_UCONST, OP_SHL, OP_SHR, OP_GE = 0x2a,
  OP_LIT0 = 0x30, OP_LIT31 = 0x4f, OP_BREG0 = 0x70, OP_BREG31 = 0x8f,
};

/* A leaf function may keep data below its stack pointer. */
#define RED_ZONE 128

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

enum step walk_step(struct walk *walk, uintptr_t *instruction) {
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

void walk_start(struct walk *walk, struct stack_bounds stack, const ucontext_t *context) {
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

size_t walk_finish(struct walk *walk, uintptr_t instruction, bool (*stops_at)(uintptr_t)) {
  enum step last = STEP_TAKEN;
  while (last == STEP_TAKEN && walk->depth < DEEPEST_STACK) {
    walk->frames[walk->depth++] = instruction;
    if (stops_at && stops_at(instruction)) break;
    last = walk_step(walk, &instruction);
  }
  /* Some stacks end in a zero, but so does many a wrong turn. */
  bool is_certain = walk->certain_depth == DEEPEST_STACK;
  walk->truncated = last != STEP_AT_ROOT && !(last == STEP_AT_ZERO && is_certain);
  size_t found = walk->depth;
  if (walk->truncated && last != STEP_TAKEN && !is_certain) walk->depth = walk->certain_depth;
  return found;
}

void unwind_interrupted(struct walk *walk, struct stack_bounds stack, const ucontext_t *context) {
  walk_start(walk, stack, context);
  walk_finish(walk, walk->registers.value[REGISTER_PC], NULL);
}

void unwind_caller(struct walk *walk, struct stack_bounds stack, uintptr_t frame_pointer, uintptr_t caller_sp,
                   bool (*stops_at)(uintptr_t instruction)) {
  getcontext(&walk->context);
  walk_start(walk, stack, &walk->context);
  uintptr_t instruction = walk->registers.value[REGISTER_PC] - 1;
  while (walk->registers.value[REGISTER_SP] < caller_sp)
    if (walk_step(walk, &instruction) != STEP_TAKEN) return;

  /* The proof starts at the caller. What our own frames saved is not there on a later call. */
  for (size_t i = 0; i < REGISTER_COUNT; i++)
    if (i != REGISTER_SP && walk->registers.origin[i] != ORIGIN_UNDEFINED && walk->registers.origin[i] < frame_pointer)
      walk->registers.origin[i] = ORIGIN_REGISTER;
  walk->witness_count = 0;
  walk->proven = true;
  walk_finish(walk, instruction, stops_at);
}
