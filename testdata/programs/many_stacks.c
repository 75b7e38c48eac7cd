/* One rank. Each number below 1024 has its own stack, through set_K or clear_K for each bit K,
 * and is the size of the message sent from there. All stacks are visited five times: thrice in one order,
 * which the collector comes to expect, and then in two others. */
#include "program.h"

FRAME void bottom(int number) { ECHO(number); }

#define BIT(k, next)                                  \
  FRAME void set_##k(int number) { next(number); }    \
  FRAME void clear_##k(int number) { next(number); }  \
  FRAME void bit_##k(int number) { (number >> k & 1 ? set_##k : clear_##k)(number); }

BIT(0, bottom)
BIT(1, bit_0)
BIT(2, bit_1)
BIT(3, bit_2)
BIT(4, bit_3)
BIT(5, bit_4)
BIT(6, bit_5)
BIT(7, bit_6)
BIT(8, bit_7)
BIT(9, bit_8)

int main(void) {
  start();
  static const int strides[] = {1, 1, 1, 389, 1023}; /* odd, so each reaches every number */
  for (int i = 0; i < 5 * 1024; i++) bit_9(i * strides[i / 1024] % 1024);
  return MPI_Finalize();
}
