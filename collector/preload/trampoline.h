/* Assembly for the exported MPI functions. Each jumps through its slot (see slot.h and bind.c), which leaves
 * arguments and return address untouched whatever the library's types are. A slot starts out at
 * first_call, which has it bound.
 *
 * The loader's functions act on behalf of whoever their return address names, so they too are reached by a jump. */
#pragma once

/* clang-format off */
#if defined(__x86_64__)

.macro jump_through slot
  endbr64
  lea \slot(%rip), %r11
  jmp *(%r11)
.endm

/* Calls a function with the same arguments, or with the slot, and goes on at the address that it returns. */
.macro jump_to_result function, takes_slot
  endbr64
  .irp register, rax, rdi, rsi, rdx, rcx, r8, r9
    push %\register
    .cfi_adjust_cfa_offset 8
  .endr
  .if \takes_slot
    mov %r11, %rdi
  .endif
  call \function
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

.macro jump_to_result function, takes_slot
  hint 34
  stp x29, x30, [sp, #-80]!
  .cfi_def_cfa_offset 80
  .cfi_offset x29, -80
  .cfi_offset x30, -72
  stp x0, x1, [sp, #16]
  stp x2, x3, [sp, #32]
  stp x4, x5, [sp, #48]
  stp x6, x7, [sp, #64]
  .if \takes_slot
    mov x0, x16
  .endif
  bl \function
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
  .quad first_call, .Lname_\name, .Lcode_\name, 0
.endm

  .text
  .p2align 4
first_call:
  .cfi_startproc
  jump_to_result bind_slot, 1
  .cfi_endproc

/* See bypass.c. */
.irp name, dlopen, dlmopen, dlsym, dlvsym
  .globl \name
  .type \name, %function
  .p2align 4
\name:
  .cfi_startproc
  jump_to_result before_\name, 0
  .cfi_endproc
  .size \name, . - \name
.endr

  .section .note.GNU-stack, "", %progbits
