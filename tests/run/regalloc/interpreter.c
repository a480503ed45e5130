// State that is spilled on some paths only, across edges that cannot be split.
// ALLOCATORS: basic pbqp ion
// OUT: c6e064854da0a112
#include <stdio.h>

static volatile unsigned long seed = 7;

__attribute__((noinline)) static unsigned long slow(unsigned long x) { return x * seed + 3; }

__attribute__((noinline)) static unsigned long interpret(const volatile unsigned char *pc) {
  static const void *const handlers[] = {&&add, &&swap, &&call, &&loop, &&mix, &&again, &&stop};
  unsigned long a = seed, b = seed + 1, c = seed + 2, d = seed + 3, e = seed + 4, f = seed + 5, g = seed + 6, h = seed;
  unsigned long i = seed * 2, j = seed * 3, k = seed * 4, l = seed * 5, m = seed * 6, n = seed * 7, o = seed * 8, kept;
  unsigned long turns = seed * 3;
  const volatile unsigned char *start = pc;
#define NEXT goto *handlers[*pc++]
  NEXT;
add:
  a += b, c += d, e += f;
  if (a & 4) goto mix;
  NEXT;
swap:
  kept = a, a = g, g = o, o = kept;
  NEXT;
call:
  h = slow(a) + i;
  if (h & 2) goto swap;
  NEXT;
loop:
  for (kept = j & 7; kept; kept--) k = k * l + m, n ^= k >> kept;
  NEXT;
mix:
  b ^= h, d += n, f -= o, i += c, j += e, l ^= g, m += a;
  NEXT;
again:
  if (--turns) pc = start;
  NEXT;
stop:
  return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h + i * j + k * l + m * n + o;
}

int main(void) {
  static const unsigned char program[] = {0, 2, 3, 1, 4, 0, 3, 2, 5, 6};
  printf("%lx\n", interpret(program));
}
