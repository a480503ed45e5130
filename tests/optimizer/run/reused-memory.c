// A store gives allocated memory its own type, even if it leaves the bytes as they are.
// PASSES: function(sroa,early-cse,gvn)
// PASSES: function(sroa,dse,gvn)
// PASSES: function(sroa,mldst-motion)
// OUT: 0 1
#include <stdio.h>
#include <stdlib.h>

#define OPAQUE __attribute__((noinline))

volatile int one = 1;

OPAQUE long long same_bytes(void *memory, long long *other) {
    *other = 1;
    *(long *)memory = 0;
    *(long long *)memory = 0;
    return *other;
}

OPAQUE void last_type_stays(int *integer, float *real, int choice, int value) {
    if (choice) {
        *integer = value;
        *real = 1;
    } else {
        *integer = 3 * value;
        real[1] = 2;
    }
}

int main(void) {
    void *memory = malloc(16);
    printf("%lld ", same_bytes(memory, memory));
    last_type_stays(memory, memory, one, 4);
    printf("%g\n", *(float *)memory);
    free(memory);
}
