/* The registers of each processor, as DWARF numbers them. */
#pragma once

#include <ucontext.h>

#include "base.h"

#if defined(__x86_64__)

enum { REGISTER_SP = 7, REGISTER_PC = 16, REGISTER_COUNT = 17 };

INLINE void machine_registers(const ucontext_t *context, uintptr_t *registers) {
  static const int order[REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                            REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                            REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  for (int i = 0; i < REGISTER_COUNT; i++) registers[i] = (uintptr_t)context->uc_mcontext.gregs[order[i]];
}

INLINE uintptr_t machine_code_address(uintptr_t address) { return address; }

#elif defined(__aarch64__)

enum { REGISTER_SP = 31, REGISTER_PC = 32, REGISTER_COUNT = 33 };

INLINE void machine_registers(const ucontext_t *context, uintptr_t *registers) {
  for (int i = 0; i < REGISTER_SP; i++) registers[i] = context->uc_mcontext.regs[i];
  registers[REGISTER_SP] = context->uc_mcontext.sp;
  registers[REGISTER_PC] = context->uc_mcontext.pc;
}

/* Return addresses may carry a signature in their top bits. */
INLINE uintptr_t machine_code_address(uintptr_t address) { return address & (((uintptr_t)1 << 48) - 1); }

#else
#error "Waitall's collector runs on x86-64 and AArch64"
#endif
