// More live values than registers: in nested loops, across hot and cold calls, and rotated through phis.
// ALLOCATORS: basic pbqp ion
// OUT: dd643caa8c1a4a4a
#include <stdio.h>

#define EACH(f) f(0, 1) f(1, 2) f(2, 3) f(3, 4) f(4, 5) f(5, 6) f(6, 7) f(7, 8) f(8, 9) f(9, 10) f(10, 11) f(11, 12) \
  f(12, 13) f(13, 14) f(14, 15) f(15, 16) f(16, 17) f(17, 18) f(18, 19) f(19, 20) f(20, 21) f(21, 22) f(22, 23) \
  f(23, 24) f(24, 25) f(25, 26) f(26, 27) f(27, 28) f(28, 29) f(29, 30) f(30, 31) f(31, 32) f(32, 33) f(33, 0)
#define DECLARE(i, j) unsigned long w##i = seed * (i + 3); unsigned n##i = seed + i; double d##i = seed + i;
#define MIX(i, j) w##i += w##j >> (n##i & 7); n##i ^= n##j * 3 + (unsigned)w##i;
#define HALVE(i, j) d##i = (long)(d##i + d##j) / 2;
#define ROTATE(i, j) { unsigned long kept = w##i; w##i = w##j; w##j = kept; }
#define SUM(i, j) sum = sum * 31 + w##i + n##i + (long)d##i;

static volatile unsigned long seed = 12345, rounds = 40;

__attribute__((noinline)) static unsigned long disturb(unsigned long x) { return x * seed + 1; }

int main(void) {
  EACH(DECLARE)
  for (unsigned long round = 0; round < rounds; round++) {
    for (unsigned step = 0; step < (n0 & 3); step++) {
      EACH(MIX)
      if (__builtin_expect(w5 % 5 == 0, 0)) w7 = disturb(w9);
    }
    for (unsigned step = 0; step < (n1 & 7); step++) w3 = disturb(w3) / (n2 | 1);
    if (n4 & 1) { EACH(ROTATE) } else { EACH(HALVE) }
    n0 += round;
  }
  unsigned long sum = 0;
  EACH(SUM)
  printf("%lx\n", sum);
}
