// The x87 stack under pressure, on branches, in loops and around calls. Everything runs many times, since a value that
// is left on the stack does harm only once the stack is full.
// ALLOCATORS: basic pbqp ion
// TARGET: x86_64
// OUT: 803.347419964485056 3987.750000000000000 170 22.050000000000000
// OUT: b 16 38 48
// OUT: -2 13 10000000000000000000 3300000000 7
// OUT: 18446744073709551615 -3 0.10000000149011611938 0.1000000015 0.100000000000000006 inf
// OUT: -1.5 -3 1.5 4.72237e+21
#include <math.h>
#include <stdio.h>

#define SEPARATE __attribute__((noinline))
typedef long double real;

static volatile real inputs[] = {1.5L, -2.25L, 0.1L, 7, 1e4000L, 3, -0.0L, 11, 13.5L, 1e19L};

// Every combination of an operand that dies with one that lives on.
SEPARATE real operand_orders(real a, real b, real c) {
  real d = a - b, e = c / d, f = b - e, g = f / c, h = d - g;
  return (a / h - b) / (c - e * e) - fabsl(-a) + sqrtl(d);
}

// Nine values rotate, and there are seven registers.
SEPARATE real rotate(int count) {
  real a = inputs[0], b = inputs[1], c = inputs[2], d = inputs[3], e = inputs[5], f = inputs[7], g = inputs[8], h = 1, i = 0;
  while (count--) {
    real first = a;
    a = b, b = c, c = d + 1, d = e;
    if (count % 3) e = f, f = g;
    else e = g, g = -f;
    g += h, h = i, i = first;
  }
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}

SEPARATE real dispatch(const char *program, real x, real y) {
  static void *const actions[] = {&&stop, &&add, &&swap, &&drop};
  real z = 0;
#define NEXT goto *actions[*program++ - '0']
  NEXT;
add: z += x; NEXT;
swap: { real old = x; x = y, y = old; } NEXT;
drop: y = 1; NEXT;
stop: return z - y;
}

SEPARATE real choose(int kind, real a, real b) {
  switch (kind) {
  case 0: return a < b ? a : b;
  case 1: return a == b ? 1 : a;
  case 2: return kind * kind > a ? b : 0;
  case 3: return a != a ? b : -a;
  case 4: return (int)b < kind ? a : b;
  default: return b;
  }
}

SEPARATE int compare(real a, real b) {
  return (a < b) | (a <= b) << 1 | (a == b) << 2 | (a != b) << 3 | (a >= b) << 4 | (a > b) << 5 | isunordered(a, b) << 6;
}

SEPARATE _Complex long double pair(real a) { return __builtin_complex(inputs[3], a); }
SEPARATE real unread(void) { return inputs[0]; }

int main(void) {
  real sums[4] = {0};
  for (int round = 0; round < 20; round++) {
    unread();
    sums[0] += operand_orders(inputs[0], inputs[1], inputs[2]) + __imag__ pair(round) + __real__ pair(0);
    sums[1] += rotate(round);
    sums[2] += dispatch("1213120", inputs[0], inputs[3]);
    sums[3] += choose(round % 6, inputs[round % 4], inputs[5]);
  }
  printf("%.15Lf %.15Lf %Lg %.15Lf\n", sums[0], sums[1], sums[2], sums[3]);
  printf("%x %x %x %x\n", compare(inputs[0], inputs[3]), compare(inputs[6], 0), compare(inputs[4], 1), compare(NAN, inputs[0]));
  printf("%d %ld %lu %u %hd\n", (int)inputs[1], (long)inputs[8], (unsigned long)inputs[9], (unsigned)(inputs[7] * 3e8), (short)inputs[3]);
  volatile unsigned long huge = -1;
  volatile int negative = -3;
  volatile float single = 0.1f;
  printf("%.0Lf %Lg %.20Lf %.10f %.18f %g\n", (real)huge, (real)negative, (real)single, (float)inputs[2], (double)inputs[2], (double)inputs[4]);
  printf("%Lg %Lg %Lg %Lg\n", copysignl(inputs[0], inputs[6]), floorl(inputs[1]), fmaxl(inputs[0], NAN), (real)((__int128)huge << 8));
}
