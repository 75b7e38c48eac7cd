/* Decodes x86-64 code as far as a stack walk cares: where it goes next, and how it moves whole registers.
 * On other processors nothing decodes, so only the call frame information leads to a caller. */
#pragma once

#include "peek.h"

enum effect {
  EFFECT_NONE,
  EFFECT_PUSH,  /* from */
  EFFECT_POP,   /* to */
  EFFECT_MOVE,  /* to = from + offset */
  EFFECT_LOAD,  /* to = the word at from + offset */
  EFFECT_STORE, /* the word at to + offset = from */
  EFFECT_ALIGN, /* the stack pointer goes down to a multiple of the offset */
  EFFECT_LEAVE,
  /* The rest change the flow. */
  EFFECT_CALL,
  EFFECT_JUMP,
  EFFECT_BRANCH,
  EFFECT_RETURN,
  EFFECT_TRAP,
};

/* Registers have DWARF's numbers. This one stands for any value that we do not follow. */
enum { NO_REGISTER = REGISTER_COUNT };

struct instruction {
  enum effect effect;
  uint8_t to, from;
  intptr_t offset;
  uintptr_t next;
  uintptr_t target, target_slot; /* where it leads, or the fixed place that says so, or neither */
};

/* Every instruction spends one of the allowance, which bounds the time of a walk. */
struct code_reader {
  struct peephole peephole;
  size_t allowance;
};

bool instruction_at(struct code_reader *code, uintptr_t address, struct instruction *instruction);

/* Finds the call that would return to this address. */
bool call_before(struct code_reader *code, uintptr_t address, struct instruction *call);
