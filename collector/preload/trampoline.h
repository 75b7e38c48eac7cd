/* Assembly for the exported MPI functions. Each jumps through its slot (see slot.h and bind.c), which leaves
 * arguments and return address untouched whatever the library's types are. A slot starts out at
 * first_call, which has it bound. */
#pragma once

/* clang-format off */
#if defined(__x86_64__)

.macro jump_through slot
  endbr64
  lea \slot(%rip), %r11
  jmp *(%r11)
.endm

.macro first_call_body
  endbr64
  .irp register, rax, rdi, rsi, rdx, rcx, r8, r9
    push %\register
    .cfi_adjust_cfa_offset 8
  .endr
  mov %r11, %rdi
  call bind_slot
  mov %rax, %r11
  .irp register, r9, r8, rcx, rdx, rsi, rdi, rax
    pop %\register
    .cfi_adjust_cfa_offset -8
  .endr
  jmp *%r11
.endm

#elif defined(__aarch64__)

/* hint 34 is bti c, the landing pad of an indirect call, spelt so that any assembler takes it. */
.macro jump_through slot
  hint 34
  adrp x16, \slot
  add x16, x16, :lo12:\slot
  ldr x17, [x16]
  br x17
.endm

.macro first_call_body
  hint 34
  stp x29, x30, [sp, #-80]!
  .cfi_def_cfa_offset 80
  .cfi_offset x29, -80
  .cfi_offset x30, -72
  stp x0, x1, [sp, #16]
  stp x2, x3, [sp, #32]
  stp x4, x5, [sp, #48]
  stp x6, x7, [sp, #64]
  mov x0, x16
  bl bind_slot
  mov x17, x0
  ldp x0, x1, [sp, #16]
  ldp x2, x3, [sp, #32]
  ldp x4, x5, [sp, #48]
  ldp x6, x7, [sp, #64]
  ldp x29, x30, [sp], #80
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
  br x17
.endm

#endif

.macro trampoline name
  .text
  .globl \name
  .type \name, %function
  .p2align 4
\name:
.Lcode_\name:
  .cfi_startproc
  jump_through .Lslot_\name
  .cfi_endproc
  .size \name, . - \name
  .section .rodata
.Lname_\name:
  .asciz "\name"
  .section waitall_slots, "aw", %progbits
  .p2align 3
.Lslot_\name:
  .quad first_call, .Lname_\name, .Lcode_\name
.endm

  .text
  .p2align 4
first_call:
  .cfi_startproc
  first_call_body
  .cfi_endproc

  .section .note.GNU-stack, "", %progbits
