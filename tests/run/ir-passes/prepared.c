// Carries, shared returns, selects that become branches, and computed gotos that meet other edges.
// OUT: 18446744073709551615 5 0 2
// OUT: 1 0
// OUT: 2.5 5
// OUT: 14
#include <stdio.h>

#define OPAQUE __attribute__((noinline))

OPAQUE unsigned long add_or_flag(unsigned long a, unsigned long b, unsigned long flag) {
    return a + b < a ? flag : a + b;
}

OPAQUE unsigned subtract_or_flag(unsigned a, unsigned b, unsigned flag) { return a < b ? flag : a - b; }

OPAQUE int is_odd(unsigned n);
OPAQUE int is_even(unsigned n) { return n == 0 ? 1 : is_odd(n - 1); }
OPAQUE int is_odd(unsigned n) { return n == 0 ? 0 : is_even(n - 1); }

OPAQUE double divide_if(int choice, double a, double b) {
    double quotient = a / b;
    return choice ? quotient : a;
}

OPAQUE int interpret(const unsigned char *code) {
    static const void *const handlers[] = {&&increment, &&twice, &&stop};
    int value = 0;
    goto *handlers[*code++];
increment:
    value++;
twice:
    value *= 2;
    goto *handlers[*code++];
stop:
    return value;
}

volatile unsigned zero;

int main(void) {
    printf("%lu %lu ", add_or_flag(-2ul, zero + 2, -1ul), add_or_flag(3, zero + 2, -1ul));
    printf("%u %u\n", subtract_or_flag(3, zero + 4, 0), subtract_or_flag(6, zero + 4, 0));
    printf("%d %d\n", is_even(zero + 10), is_even(zero + 11));
    printf("%g %g\n", divide_if(!zero, 5, 2), divide_if(zero, 5, 2));
    printf("%d\n", interpret((const unsigned char[]){0, 0, zero, 2}));
}
