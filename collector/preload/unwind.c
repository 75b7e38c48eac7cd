#include "unwind.h"

#include <sys/uio.h>

#include "dwarf.h"
#include "objects.h"
#include "system.h"

enum {
  ORIGIN_UNDEFINED,
  ORIGIN_REGISTER, /* a live register, which no word of memory vouches for */
  ORIGIN_PROVEN,   /* follows from the witnesses so far */
};

enum {
  OP_DEREF = 0x06, OP_CONST1U = 0x08, OP_CONST8S = 0x0f, OP_CONSTU, OP_CONSTS, OP_DUP, OP_DROP, OP_AND = 0x1a,
  OP_MINUS = 0x1c, OP_MUL = 0x1e, OP_OR = 0x21, OP_PLUS, OP_PLUS_UCONST, OP_SHL, OP_SHR, OP_GE = 0x2a,
  OP_LIT0 = 0x30, OP_LIT31 = 0x4f, OP_BREG0 = 0x70, OP_BREG31 = 0x8f,
};

/* A leaf function may keep data below its stack pointer. */
#define RED_ZONE 128

/* Off the thread's own stack, as in a coroutine or after a bad rule, the kernel reads for us. */
__attribute__((no_sanitize_address)) static bool read_word(const struct walk *walk, uintptr_t address,
                                                           uintptr_t *word) {
  if (address % sizeof *word) return false;
  if (address >= walk->readable_from && address < walk->readable_to) {
    *word = *(const uintptr_t *)address;
    return true;
  }
  struct iovec to = {word, sizeof *word}, from = {(void *)address, sizeof *word};
  return syscall(SYS_process_vm_readv, getpid(), &to, 1, &from, 1, 0) == sizeof *word;
}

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
      if (!read_word(walk, address, top)) return false;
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
  } else if (read_word(walk, address, value)) {
    *origin = address;
  }
}

enum step { STEP_TAKEN, STEP_AT_ROOT, STEP_LOST };

/* Moves from the frame of one instruction to its caller's, and to the instruction that called. */
static enum step step(struct walk *walk, uintptr_t *instruction) {
  struct object object;
  struct frame_rules *rules = &walk->rules;
  if (!object_at(*instruction, &object) || !cfi_rules(object.frame_index, *instruction, rules)) return STEP_LOST;
  if (rules->row.registers[rules->return_register].kind == RULE_UNDEFINED) return STEP_AT_ROOT;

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
  if (!return_address) return STEP_AT_ROOT;
  /* A caller's frame lies higher, unless a signal handler has a stack of its own. */
  if (cfa < walk->registers.value[REGISTER_SP] && !rules->is_signal_frame) return STEP_LOST;

  walk->has_passed_signal |= rules->is_signal_frame;
  walk->registers = walk->caller;
  walk->registers.value[REGISTER_PC] = return_address;
  *instruction = rules->is_signal_frame ? return_address : return_address - 1;
  return STEP_TAKEN;
}

static void start(struct walk *walk, struct stack_bounds stack, const ucontext_t *context) {
  machine_registers(context, walk->registers.value);
  for (size_t i = 0; i < REGISTER_COUNT; i++) walk->registers.origin[i] = ORIGIN_REGISTER;
  uintptr_t sp = walk->registers.value[REGISTER_SP];
  bool on_own_stack = sp >= stack.low + RED_ZONE && sp < stack.high;
  walk->readable_from = sp - RED_ZONE;
  walk->readable_to = on_own_stack ? stack.high : 0;
  walk->depth = walk->witness_count = 0;
  walk->truncated = true;
  walk->proven = walk->has_passed_signal = false;
}

static void finish(struct walk *walk, uintptr_t instruction, bool (*stops_at)(uintptr_t)) {
  enum step last = STEP_TAKEN;
  while (last == STEP_TAKEN && walk->depth < DEEPEST_STACK) {
    walk->frames[walk->depth++] = instruction;
    if (stops_at && stops_at(instruction)) break;
    last = step(walk, &instruction);
  }
  walk->truncated = last != STEP_AT_ROOT;
}

void unwind_interrupted(struct walk *walk, struct stack_bounds stack, const ucontext_t *context) {
  start(walk, stack, context);
  finish(walk, walk->registers.value[REGISTER_PC], NULL);
}

bool unwind_blocked(struct walk *walk, struct stack_bounds stack, uintptr_t pc, uintptr_t sp) {
  start(walk, stack, &walk->context);
  walk->readable_to = 0;
  walk->registers = (struct registers){.value = {[REGISTER_SP] = sp, [REGISTER_PC] = pc},
                                       .origin = {[REGISTER_SP] = ORIGIN_REGISTER, [REGISTER_PC] = ORIGIN_REGISTER}};
  finish(walk, pc - 1, NULL);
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
