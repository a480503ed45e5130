// Repeated code that reads the stack, passes arguments on it, sets flags for a branch, or lies in a leaf that keeps its
// data in the red zone and its return address in a register.
// FLAGS: -enable-machine-outliner -enable-ipra
// CFLAGS: -fno-asynchronous-unwind-tables
// OUT: 4905784891 108968507594 0.0012
// OUT: 9811608362 217936487395 0.0073
// OUT: 14717424171 88533855860 0.0159
// OUT: 19623247642 435872449905 0.0270
// OUT: 24529063451 428909872614 0.0404
#include <stdio.h>
#define APART __attribute__((noinline))

volatile long sink;

APART long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;
}
long (*volatile indirect)(long, long, long, long, long, long, long, long, long, long) = many;

#define MIX(v) v[0] = x * 0x123456789; v[1] = v[0] ^ 0x7777; v[2] = v[1] + v[0]; v[3] = v[2] >> 9;
#define SHAPES(n) \
    APART long leaf##n(long x) { volatile long v[4]; MIX(v) sink = n; return v[3] + v[1] + n; } \
    APART long framed##n(long x) { \
        volatile long v[4]; \
        MIX(v) \
        if (v[3] % 7 > v[2] % 5) sink = n; \
        long sum = many(v[0], 2, 3, 4, 5, 6, 7, 8, v[1], 10) + n; \
        return sum ^ indirect(1, 2, 3, 4, 5, 6, 7, v[2], 9, v[3]); \
    } \
    APART double real##n(double x) { sink = n; return (x * 1.25 + 3.5) * (x - 0.75) / 1024.5; }
SHAPES(1) SHAPES(2) SHAPES(3) SHAPES(4) SHAPES(5)

#define SHOW(n) printf("%ld %ld %.4f\n", leaf##n(n), framed##n(n), real##n(n));

int main(void) {
    SHOW(1) SHOW(2) SHOW(3) SHOW(4) SHOW(5)
}
