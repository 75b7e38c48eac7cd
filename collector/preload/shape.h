/* What a function's code says of its frame and of the calls that can lead to it. */
#pragma once

#include "cfi.h"
#include "instruction.h"

#define ANY_SIZE (UINTPTR_MAX / 4)

struct frame_shape {
  uintptr_t least_size, most_size; /* from the frame pointer down to the stack pointer */
  bool is_exact;                   /* it has the least size */
};

/* The frame as it is when the function goes on at pc. */
struct frame_shape shape_of(struct code_reader *code, struct code_range function, uintptr_t pc);

/* Whether the function's first instructions, as far as they come before pc, move the stack pointer. */
bool opens_frame(struct code_reader *code, struct code_range function, uintptr_t pc);

enum link { LINK_IMPOSSIBLE, LINK_POSSIBLE, LINK_NAMED };

/* Whether the call that returns to this address can have led to the function. The rules are working space. */
enum link link_between(struct code_reader *code, uintptr_t return_address, struct code_range function, struct frame_rules *rules);
