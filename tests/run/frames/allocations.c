// Dynamic and over-aligned objects, beside calls with stack arguments.
// OUT: 1 200
// OUT: 1 150 64 66 99
// OUT: 7000
#include <alloca.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define SEPARATE __attribute__((noinline))

SEPARATE long weigh(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
  return a + b + c + d + e + f + 2 * g + 3 * h + 4 * i + 5 * j;
}

SEPARATE int fill(char *bytes, size_t count, int value, size_t alignment) {
  memset(bytes, value, count);
  return (uintptr_t)bytes % alignment == 0;
}

SEPARATE long sum(const char *bytes, size_t count) {
  long total = 0;
  while (count--) total += *bytes++;
  return total;
}

SEPARATE void realigned(long a, long b, long c, long d, long e, long f, long g, long h, long on_stack) {
  _Alignas(256) char fixed[100];
  int is_aligned = fill(fixed, 100, 1, 256);
  printf("%d %ld\n", is_aligned, weigh(a, b, c, d, e, f, g, h, on_stack, 1) + sum(fixed, 100));
}

SEPARATE void both(size_t count) {
  _Alignas(128) char fixed[64];
  char *first = alloca(count), *second = __builtin_alloca_with_align(count, 8 * 512);
  int is_aligned = fill(fixed, 64, 1, 128) & fill(first, count, 2, 16) & fill(second, count, 3, 512);
  long weight = weigh(-1, -1, -1, -1, -1, -1, -1, -1, -1, count);
  printf("%d %ld %ld %ld %ld\n", is_aligned, weight, sum(fixed, 64), sum(first, count), sum(second, count));
}

// Together the arrays are far larger than the stack.
SEPARATE void restored(size_t count) {
  long total = 0;
  for (int round = 0; round < 1000; round++) {
    char array[count + round];
    fill(array, sizeof array, 1, 1);
    total += weigh(0, 0, 0, 0, 0, 0, 0, 0, 0, 1) + array[0] + array[sizeof array - 1];
  }
  printf("%ld\n", total);
}

int main(int count, char **arguments) {
  realigned(count, 2, 3, 4, 5, 6, 7, 8, 9 * count);
  both(count + 32);
  restored(count * 100000);
}
