// Values that only the second return of setjmp needs keep their slots while others are spilled.
// ALLOCATORS: basic pbqp ion
// OUT: 1 2 3 4 5 6 7 8 9
#include <setjmp.h>
#include <stdio.h>

static jmp_buf buffer;
static volatile long source = 1;

__attribute__((noinline)) static long next(void) { return source++; }
__attribute__((noinline)) static void leave(long sum) { if (sum) longjmp(buffer, 1); }

int main(void) {
  long a = next(), b = next(), c = next(), d = next(), e = next(), f = next(), g = next(), h = next(), i = next();
  if (setjmp(buffer)) {
    printf("%ld %ld %ld %ld %ld %ld %ld %ld %ld\n", a, b, c, d, e, f, g, h, i);
    return 0;
  }
  long j = next(), k = next(), l = next(), m = next(), n = next(), o = next(), p = next(), q = next(), r = next();
  leave(next() * j * k + l * m + n * o + p * q + r);
  return 1;
}
