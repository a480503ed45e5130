// Constants that leave loops after allocation, or that a register holds already. The earlier passes are kept from them.
// FLAGS: -enable-pass=machinelicm,machine-latecleanup -disable-pass=early-machinelicm,machine-cse
// OUT: 20fa4fa4fa4e110 31335d25aa207a9e
#include <stdio.h>
#define APART __attribute__((noinline))

volatile unsigned long sink, seed = 3;
unsigned char kinds[64];

APART void touch(unsigned long x) { sink += x; }

// Each store needs the same wide constant in a register, and each block makes its own.
APART void fill(volatile unsigned long *out, int flags) {
    out[0] = 0x123456789abc;
    if (flags & 1) out[1] = 0x123456789abc;
    if (flags & 2) touch(flags);
    if (flags & 4) out[2] = 0x123456789abc;
    out[3] = 0x123456789abc;
}

APART void repeat(long count) {
#pragma clang loop unroll(disable)
    do sink = 0x3456789abcde; while (--count);
}

#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15)
#define DECLARE(i) unsigned long v##i = seed + i, w##i = seed * i;
#define MIX(i) sum = sum * 31 + (v##i ^ w##i);

// Most values live on the stack, and the inner loop needs a few of them on some paths.
APART unsigned long crowded(int rounds) {
    EACH(DECLARE)
    unsigned long sum = 0;
    for (int round = 0; round < rounds; round++) {
#pragma clang loop unroll(disable) vectorize(disable)
        for (int index = 0; index < 64; index++) {
            if (kinds[index] == 1) sink = v3;
            if (kinds[index] == 2) sink = 0x123456789abc;
            sum += sink;
        }
        touch(sum);
        EACH(MIX)
    }
    return sum;
}

int main(void) {
    unsigned long total = 0;
    for (int flags = 0; flags < 8; flags++) {
        unsigned long out[4] = {0};
        fill(out, flags);
        total = total * 3 + out[0] + out[1] + out[2] + out[3];
    }
    for (int index = 0; index < 64; index++) kinds[index] = index % 5;
    repeat(seed);
    printf("%lx %lx\n", total, crowded(5));
}
