/* Reads an object's call frame information (.eh_frame): the rules that lead from a frame to its caller's. */
#pragma once

#include "machine.h"

enum rule_kind {
  RULE_SAME,
  RULE_UNDEFINED,
  RULE_SAVED_AT_OFFSET,     /* from the frame's address, the CFA */
  RULE_IS_OFFSET,
  RULE_IN_REGISTER,
  RULE_SAVED_AT_EXPRESSION,
  RULE_IS_EXPRESSION,
};

struct rule {
  enum rule_kind kind;
  union {
    int64_t number;
    const uint8_t *expression; /* its length, then its operations */
  };
};

struct rule_row {
  const uint8_t *cfa_expression; /* or NULL for a register plus an offset */
  uint64_t cfa_register;
  int64_t cfa_offset;
  struct rule registers[REGISTER_COUNT];
};

struct code_range {
  uintptr_t start, end;
};

INLINE bool is_in_range(struct code_range range, uintptr_t address) { return address >= range.start && address < range.end; }

struct frame_rules {
  struct code_range function;
  struct rule_row row;
  uint64_t return_register;
  bool is_signal_frame;
  bool is_bare; /* the function has no rules of its own: it uses no stack, or its author did not say how */
  /* Working space, kept here to spare the stack of a signal handler. */
  struct rule_row initial, remembered[4];
};

/* Returns false if the object has no rules for this instruction that we can read. */
bool cfi_rules(const uint8_t *frame_index, uintptr_t address, struct frame_rules *rules);
