// Branches of each kind reach over more than 1 MiB, forwards and backwards.
// TARGET: aarch64
// OUT: 11 1002 101
#include <stdio.h>

#define FAR(total, step) __asm__ volatile("add %w0, %w0, " #step "\n b 1f\n .skip 1100000\n 1:" : "+r"(total))

__attribute__((noinline)) int walk(int bits, int other, int rounds) {
  int total = 0;
  if (bits & 4) FAR(total, 10);
  if (other) FAR(total, 100);
  if (bits > 20) FAR(total, 1000);
  do FAR(total, 1);
  while (--rounds);
  return total;
}

int main(int one, char **arguments) { printf("%d %d %d\n", walk(4, 0, one), walk(32, 0, 2 * one), walk(0, one, one)); }
