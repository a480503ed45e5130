// One value fills three registers of a tuple, in a store that also steps its base.
// ALLOCATORS: basic pbqp ion
// OUT: 3 3 3 10 1e0c42
#include <stdio.h>

__attribute__((noinline)) void widen(unsigned char *restrict to, const unsigned char *restrict from, int count) {
    for (int pixel = 0; pixel < count; pixel++) {
        to[4 * pixel] = to[4 * pixel + 1] = to[4 * pixel + 2] = from[2 * pixel];
        to[4 * pixel + 3] = from[2 * pixel + 1];
    }
}

int main(void) {
    static unsigned char grey[2 * 45], colour[4 * 45];
    volatile int count = 45;
    unsigned sum = 0;
    for (int index = 0; index < 2 * count; index++) grey[index] = 7 * index + 3;
    widen(colour, grey, count);
    for (int index = 0; index < 4 * count; index++) sum += colour[index] * (index + 1);
    printf("%d %d %d %d %x\n", colour[0], colour[1], colour[2], colour[3], sum);
}
