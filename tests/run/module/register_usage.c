// Values stay right across calls to leaves, tail calls, recursion, and a definition that the linker replaces.
// FLAGS: -enable-ipra
// OUT: 5670 254.5
// OUT: 5670 254.5
// OUT: 5670 254.5
// OUT: 5670 254.5
// OUT: 5670 254.5
#include <stdio.h>
#define APART __attribute__((noinline))

volatile long seed = 1, sink;

APART static void leaf(long x) { sink = x; }

APART static void busy(long x) {
    long a = seed, b = seed, c = seed, d = seed, e = seed, f = seed, g = seed, h = seed;
    double p = seed, q = seed, r = seed, s = seed;
    sink = (a * x + b) * (c * x + d) * (e * x + f) * (g * x + h) + (long)((p * x + q) * (r * x + s));
}

APART static void jumping(long x) { busy(x + 1); }

static void odd(long x);
APART static void even(long x) { if (x > 0) odd(x - 1); sink = 0; }
APART static void odd(long x) { if (x > 0) even(x - 1); else busy(x); sink = 1; }

__attribute__((weak)) void replaced(long x) { sink = x; }

#define AROUND(callee) APART static void around_##callee(void) { \
    long a = seed, b = seed + 1, c = seed + 2, d = seed + 3, e = seed + 4, f = seed + 5, g = seed + 6, h = seed + 7; \
    long i = seed + 8, j = seed + 9; \
    double p = seed + 0.5, q = seed + 10.0, r = seed + 20.0; \
    sink = a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ i ^ j ^ (long)(p + q + r); \
    callee(seed + 4); \
    long k = seed; \
    printf("%ld %g\n", ((a * k + b) * c + d * k) * e * f + (g ^ k) * h * (i + k) * (j ^ k), (p * k + q * r) + 2 * q); \
}
AROUND(leaf)
AROUND(busy)
AROUND(jumping)
AROUND(even)
AROUND(replaced)

int main(void) {
    around_leaf();
    around_busy();
    around_jumping();
    around_even();
    around_replaced();
}
