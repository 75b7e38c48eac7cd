/* Frames of every kind, whose unwritten parts are full of stale return addresses. */
#include <alloca.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define APART __attribute__((noinline))
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static volatile int size = 700, never;

APART void leaf(void) { KEEP(0); }
APART void litter(int levels) { levels ? litter(levels - 1) : leaf(); KEEP(0); }
APART void fixed(void) { char room[900]; KEEP(room); leaf(); KEEP(room); }
APART void huge(void) { char room[20000]; KEEP(room); leaf(); KEEP(room); }
APART void variable(int n) { char room[n]; KEEP(room); leaf(); KEEP(room); }
APART void allocating(int n) { KEEP(alloca(n)); leaf(); KEEP(0); }
APART void aligned(void) { _Alignas(64) char room[500]; KEEP(room); leaf(); KEEP(room); }
APART void both(int n) { _Alignas(64) char room[64]; KEEP(room); KEEP(alloca(n)); leaf(); KEEP(room); }
APART void tail(int n) { variable(n); }
APART void recursive(int levels, int n) { char room[n]; KEEP(room); levels ? recursive(levels - 1, 16) : leaf(); KEEP(room); }
APART long many(long a, long b, long c, long d, long e, long f, long g, long h, long i) { leaf(); return a + b + c + d + e + f + g + h + i; }
APART void pushing(void) { char room[300]; KEEP(room); KEEP(many(size, 2, 3, 4, 5, 6, 7, size, size)); leaf(); KEEP(room); }
APART void failing(void) { if (never) abort(); leaf(); if (never) exit(1); }
/* Leaves a true call of variable() where that function's next, larger frame will lie. */
APART void decoy(int n) { char room[200]; KEEP(room); variable(n / 40); KEEP(room); }

/* As BLAS kernels are written: rules that say nothing, and the stack pointer kept in another register. */
void kernel(void (*)(void));
__asm__(".text\nkernel: .cfi_startproc\n"
        "sub $40, %rsp; mov %rbx, (%rsp); mov %rbp, 8(%rsp); mov %rsp, %rbx; sub $512, %rsp; and $-256, %rsp; mov $3, %ebp\n"
        "1: pshufd $1, %xmm0, %xmm1; dec %ebp; jnz 1b; call *%rdi\n"
        "mov %rbx, %rsp; mov (%rsp), %rbx; mov 8(%rsp), %rbp; add $40, %rsp; ret\n.cfi_endproc");

/* push %rbx; sub $96, %rsp; call *%rdi; add $96, %rsp; pop %rbx; ret */
static const char generated[] = "\x53\x48\x83\xec\x60\xff\xd7\x48\x83\xc4\x60\x5b\xc3";

static void (*volatile pointers[])(int) = {decoy, variable, allocating, both, tail};

void planted(void) {
  static void (*compiled)(void (*)(void));
  if (!compiled) compiled = memcpy(mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), generated, sizeof generated);
#define AFTER_LITTER(call) litter(12), call
  AFTER_LITTER(fixed());
  AFTER_LITTER(huge());
  AFTER_LITTER(variable(size));
  AFTER_LITTER(allocating(size));
  AFTER_LITTER(aligned());
  AFTER_LITTER(both(size));
  AFTER_LITTER(tail(size));
  AFTER_LITTER(pushing());
  AFTER_LITTER(failing());
  AFTER_LITTER(kernel(fixed));
  AFTER_LITTER(compiled(fixed));
  decoy(size), variable(size);
  recursive(4, 16), recursive(0, size);
  for (int i = 0; i < 5; i++) pointers[i](size);
  KEEP(0);
}
