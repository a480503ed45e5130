// Every size that is expanded, with a difference in each byte and an opposite one behind it.
// OUT: 0 wrong
#include <stdio.h>
#include <string.h>

#define SIZES(X) X(1) X(2) X(3) X(4) X(5) X(7) X(8) X(9) X(12) X(16) X(17) X(24) X(31) X(32)
#define DEFINE(n) \
    __attribute__((noinline)) int order##n(const void *a, const void *b) { return memcmp(a, b, n); } \
    __attribute__((noinline)) int equal##n(const void *a, const void *b) { return memcmp(a, b, n) == 0; }
SIZES(DEFINE)

__attribute__((noinline)) int against_literal(const char *text) { return memcmp(text, "literal", 7); }

static int check(int size, int (*order)(const void *, const void *), int (*equal)(const void *, const void *)) {
    int wrong = 0;
    for (int place = 0; place <= size; place++) {
        unsigned char low[40] = {0}, high[40] = {0};
        high[place] = 0x80;
        low[place + 1] = 0xff;
        if (place == size)
            wrong += order(low, high) != 0 || !equal(low, high);
        else
            wrong += order(low, high) >= 0 || order(high, low) <= 0 || equal(low, high);
    }
    return wrong;
}

int main(void) {
    int wrong = against_literal("literal") != 0 || against_literal("literak") >= 0 || against_literal("mataaaa") <= 0;
#define CHECK(n) wrong += check(n, order##n, equal##n);
    SIZES(CHECK)
    printf("%d wrong\n", wrong);
}
