// A local that does not change between setjmp and longjmp keeps its value, and its address stays published.
// PASSES: function(sroa,early-cse<memssa>,gvn,memcpyopt,dse)
// OUT: 5 6 0
#include <setjmp.h>
#include <stdio.h>

#define OPAQUE __attribute__((noinline))

typedef struct { long items[20]; } Large;

jmp_buf landing;
int *published;
volatile int jumps = 1;

OPAQUE void jump(void) { if (jumps) longjmp(landing, 1); }
OPAQUE int peek(void) { return *published; }

OPAQUE int load_through_late_address(void) {
    int local = 0;
    if (setjmp(landing)) {
        local = 5;
        return *published;
    }
    published = &local;
    jump();
    return -1;
}

OPAQUE int call_with_late_address(void) {
    int local = 0;
    if (setjmp(landing)) {
        local = 6;
        return peek();
    }
    published = &local;
    jump();
    return -1;
}

OPAQUE Large make(void) {
    Large made;
    for (int i = 0; i < 20; i++) made.items[i] = 9;
    jump();
    return made;
}

OPAQUE long sum(const Large *large) {
    long total = 0;
    for (int i = 0; i < 20; i++) total += large->items[i];
    return total;
}

OPAQUE long abandoned_assignment(void) {
    Large target = {0};
    if (setjmp(landing)) return sum(&target);
    target = make();
    return sum(&target) + 1;
}

int main(void) {
    printf("%d ", load_through_late_address());
    printf("%d ", call_with_late_address());
    printf("%ld\n", abandoned_assignment());
}
