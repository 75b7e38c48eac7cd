/* The parts of a walk, for the files that make one. */
#pragma once

#include "objects.h"
#include "unwind.h"

/* How many a walk may decode. */
#define MOST_INSTRUCTIONS 20000

enum step { STEP_TAKEN, STEP_AT_ROOT, STEP_AT_ZERO, STEP_LOST };

void walk_start(struct walk *walk, struct stack_bounds stack, const ucontext_t *context);

/* Moves from the frame of one instruction to its caller's, and to the instruction that called. */
enum step walk_step(struct walk *walk, uintptr_t *instruction);

/* Steps as far as it can. Returns how many frames it found, kept or not. */
size_t walk_finish(struct walk *walk, uintptr_t instruction, bool (*stops_at)(uintptr_t));

INLINE bool find_rules(struct walk *walk, uintptr_t instruction) {
  struct object object;
  return object_at(instruction, &object) && cfi_rules(object.frame_index, instruction, &walk->rules);
}

INLINE bool follows_call(struct walk *walk, uintptr_t address) { return call_before(&walk->code, address, &(struct instruction){0}); }

INLINE bool is_in_object(uintptr_t address) { return object_at(address, &(struct object){0}); }
