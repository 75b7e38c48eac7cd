/* One rank. Different stacks that reach the same call site with the same stack pointer. */
#include "program.h"
#include <alloca.h>

typedef void step(void);

enum { ROUNDS = 50 };

static char *leaf_frame, *stack_floor;
static step *stretch;

FRAME void leaf(void) {
  if (!leaf_frame) leaf_frame = __builtin_frame_address(0);
  CHECK(leaf_frame == __builtin_frame_address(0));
  ECHO(1);
}

FRAME void middle(void) { leaf(); }
FRAME void first_twin(void) { middle(); }
FRAME void second_twin(void) { middle(); }

/* These grow down to stack_floor without writing, so older return addresses survive in the gap. */
FRAME void with_alloca(void) {
  char *gap = alloca((char *)__builtin_frame_address(0) - stack_floor);
  __asm__ volatile("" : : "r"(gap));
  leaf();
}

FRAME void with_array(void) {
  char gap[(char *)__builtin_frame_address(0) - stack_floor];
  __asm__ volatile("" : : "r"(gap));
  leaf();
}

FRAME void large_frame(void) {
  char room[512];
  __asm__ volatile("" : : "r"(room));
  stretch();
}

FRAME void small_frame(void) { stretch(); }

/* Calls once and twice in turn, from one call site, so that nothing above them differs. */
FRAME void alternate(step *once, step *twice) {
  step *volatile order[] = {once, twice, twice};
  leaf_frame = NULL;
  for (int i = 0; i < 3 * ROUNDS; i++) order[i % 3]();
}

int main(void) {
  start();
  alternate(first_twin, second_twin);
  stack_floor = (char *)__builtin_frame_address(0) - 4096;
  stretch = with_alloca;
  alternate(large_frame, small_frame);
  stretch = with_array;
  alternate(large_frame, small_frame);
  return MPI_Finalize();
}
