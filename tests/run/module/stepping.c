// The unwind table is right at every instruction of outlined code: called, jumped to, and ending in a call.
// FLAGS: -enable-machine-outliner -enable-ipra
// OUT: 37228280444668 unwinds
// OUT: 37228280442153 unwinds
#define APART __attribute__((noinline))

void step_through(long (*function)(long), long argument);
volatile long sink;

APART long hash(long a, long b, long c) { sink = a; __asm__ volatile(""); return a ^ b ^ c; }

#define SHAPE(n) APART long shape##n(long x) { \
    volatile long slot = n; \
    long a = hash(x, 0x1111111111, 0x2222222222), b = hash(a + n, slot, x), c = hash(b, a, n); \
    a = (a ^ 0x123456789a) * 77 + (b ^ 0x23456789ab) * 99 + (c ^ 0x3456789abc); \
    sink = n; \
    long d = hash(a + n, b, c); \
    return (a ^ 0x456789abcd) + (b ^ 0x56789abcde) + c + d + x; \
}
SHAPE(1) SHAPE(2) SHAPE(3) SHAPE(4) SHAPE(5) SHAPE(6)

int main(void) {
    step_through(shape1, 10);
    step_through(shape6, 20);
}
