// Constants that are made from one another keep their values: across calls, in loops, and at the ends of the range.
// FLAGS: -enable-pass=consthoist
// OUT: 7ffffffffffff123 7ffffffffffff124 8000000000001234 8000000000001334
// OUT: 92345678 92345679
// OUT: 369d0369d0369f0
#include <stdio.h>

volatile int rounds = 3;

int main(void) {
  printf("%lx %lx %lx %lx\n", 0x7ffffffffffff123, 0x7ffffffffffff124, 0x8000000000001234, 0x8000000000001334);
  printf("%x %x\n", 0x92345678, 0x92345679);
  volatile long sum = 0;
  for (int round = 0; round < rounds; round++) {
    if (round == 1) sum += 0x0123456789abcdef;
    else if (rounds) sum += 0x0123456789abcdff + (round != 0) * 3;
  }
  printf("%lx\n", sum);
}
