#include <stdio.h>

struct point { int x, y; unsigned char is_set : 1; };
enum colour { RED, GREEN = 7 };
static struct point origin = {3, 4, 1};
_Thread_local int depth = 5;
volatile int sink;

__attribute__((noinline)) void report(int value) {
    static int calls;
    sink = ++calls + value + depth++;
}

static inline __attribute__((always_inline)) int scaled(int value, int factor) {
    int product = value * factor;
    report(product);
    return product + value + factor;
}

__attribute__((noinline)) int walk(struct point *start, int count, enum colour colour) {
    int total = start->x++;
    for (int step = 0; step < count; step++) {
        total += scaled(step + total, count);
    }
    return total + colour + start->y;
}

int main(int count, char **arguments) {
    printf("%d\n", walk(&origin, count + 1, count * GREEN));
}
