/* The registers of each processor, as DWARF numbers them. */
#pragma once

#include <ucontext.h>

#include "base.h"

#if defined(__x86_64__)

enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_PC = 16, REGISTER_COUNT = 17 };

/* Those that a function gives back as it got them: rbx, rbp, rsp and r12 to r15. */
#define PRESERVED_REGISTERS UINT64_C(0xf0c8)

INLINE void machine_registers(const ucontext_t *context, uintptr_t *registers) {
  static const int order[REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                            REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                            REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  for (int i = 0; i < REGISTER_COUNT; i++) registers[i] = (uintptr_t)context->uc_mcontext.gregs[order[i]];
}

INLINE uintptr_t machine_code_address(uintptr_t address) { return address; }

INLINE uintptr_t machine_sp(void) {
  uintptr_t sp;
  __asm__ volatile("mov %%rsp, %0" : "=r"(sp));
  return sp;
}

/* The stack pointer in a jmp_buf, still XORed with the process's secret. */
INLINE uintptr_t machine_saved_sp(const uintptr_t *buffer) { return buffer[6] >> 17 | buffer[6] << 47; }

/* Whether the call that ends here names its function, directly or in the table of imports. */
INLINE bool machine_calls_by_name(const uint8_t *end) {
  if (end[-6] == 0xff && end[-5] == 0x15) return true;
  /* The opcode's byte may also precede a short indirect call, whose own bytes then make no likely distance. */
  int32_t distance;
  __builtin_memcpy(&distance, end - 4, sizeof distance);
  return end[-5] == 0xe8 && distance > -(1 << 27) && distance < 1 << 27;
}

#elif defined(__aarch64__)

enum { REGISTER_FP = 29, REGISTER_SP = 31, REGISTER_PC = 32, REGISTER_COUNT = 33 };

#define PRESERVED_REGISTERS UINT64_C(0xbff80000)

INLINE void machine_registers(const ucontext_t *context, uintptr_t *registers) {
  for (int i = 0; i < REGISTER_SP; i++) registers[i] = context->uc_mcontext.regs[i];
  registers[REGISTER_SP] = context->uc_mcontext.sp;
  registers[REGISTER_PC] = context->uc_mcontext.pc;
}

/* Return addresses may carry a signature in their top bits. */
INLINE uintptr_t machine_code_address(uintptr_t address) { return address & (((uintptr_t)1 << 48) - 1); }

INLINE uintptr_t machine_sp(void) {
  uintptr_t sp;
  __asm__ volatile("mov %0, sp" : "=r"(sp));
  return sp;
}

INLINE uintptr_t machine_saved_sp(const uintptr_t *buffer) { return buffer[13]; }

INLINE bool machine_calls_by_name(const uint8_t *end) { return end[-1] >> 2 == 0x25; /* bl */ }

#else
#error "Waitall's collector runs on x86-64 and AArch64"
#endif

INLINE bool is_preserved(size_t number) { return PRESERVED_REGISTERS >> number & 1; }
