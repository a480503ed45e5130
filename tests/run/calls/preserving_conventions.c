// Values stay in registers across calls whose callees, in turn, call functions that destroy all that C allows.
// OUT: 1 2 3 4 5 6 7 8 9 10 11 12 | 0.5 1.5 2.5 3.5 | 42 8.5 36
#include <stdio.h>

static volatile long source;
static volatile double fraction = 0.5;

__attribute__((noinline)) static void disturb(void) {
  char text[64];
  snprintf(text, sizeof text, "%f %ld", fraction, source);
}

__attribute__((noinline, preserve_most)) long most(long value) { return disturb(), value + 1; }
__attribute__((noinline, preserve_all)) double all(double value) { return disturb(), value + 1; }

__attribute__((noinline, preserve_none)) long none(long a, long b, long c, long d, long e, long f, long g, long h) {
  return disturb(), a + b + c + d + e + f + g + h;
}

int main(void) {
  long a = ++source, b = ++source, c = ++source, d = ++source, e = ++source, f = ++source;
  long g = ++source, h = ++source, i = ++source, j = ++source, k = ++source, l = ++source;
  double w = fraction, x = fraction + 1, y = fraction + 2, z = fraction + 3;
  long first = most(41);
  double second = all(7.5);
  long third = none(a, b, c, d, e, f, g, h);
  printf("%ld %ld %ld %ld %ld %ld %ld %ld %ld %ld %ld %ld | ", a, b, c, d, e, f, g, h, i, j, k, l);
  printf("%g %g %g %g | %ld %g %ld\n", w, x, y, z, first, second, third);
}
