#include <stdio.h>
__attribute__((noinline)) void mark(void) { printf("%p\n", __builtin_return_address(0)); }
static inline __attribute__((always_inline)) void inner(void) { mark(); }
static inline __attribute__((always_inline)) void middle(void) { inner(); }
static __attribute__((noinline)) void solve_(int n) { middle(); fflush(n ? stdout : stderr); }
int main(void) { solve_(1); return 0; }
