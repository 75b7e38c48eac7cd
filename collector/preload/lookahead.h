/* Finds a frame's caller without rules, by reading ahead in its code to where it returns.
 *
 * Whichever way a function goes on, it must put back the stack pointer and the saved registers before it returns. So any
 * one way will do, and only those moves need following. That leads to the very word that the function will return
 * through, and the stale return addresses that lie about in its frame are never looked at. */
#pragma once

#include "instruction.h"

enum {
  ORIGIN_UNDEFINED,
  ORIGIN_REGISTER, /* a live register, which no word of memory vouches for */
  ORIGIN_PROVEN,   /* follows from the witnesses so far */
};

struct registers {
  uintptr_t value[REGISTER_COUNT];
  /* Where each value was read, or one of the ORIGIN constants. */
  uintptr_t origin[REGISTER_COUNT];
};

/* One way through the code, as far as it has been followed. */
struct way {
  struct registers registers;
  bool has_called;
  bool is_sp_borrowed; /* the stack pointer came from elsewhere than itself and the frame pointer */
  bool uses_first_fp;  /* or from the frame pointer as it was at the start */
  bool has_set_fp;
  size_t save_count;
  struct save { uintptr_t address, value, origin; } saves[16]; /* what it would have written to the stack */
};

struct lookahead {
  struct way way, forks[16];
  size_t fork_count;
  uint8_t seen[1024]; /* a bit for each place that a jump has led to, hashed */
};

/* On success, `way` has the registers at the return, whose stack pointer points at the return address. */
bool look_ahead(struct lookahead *ahead, struct code_reader *code, struct peephole *stack, const struct registers *registers,
                bool has_called);
