// An exception that leaves an outlined call reaches its landing pad, and passes a function that has none.
// FLAGS: -enable-machine-outliner -enable-ipra
// CFLAGS: -fexceptions
// OUT: cleaned 5
// OUT: cleaned 4
// OUT: cleaned 3
// OUT: cleaned 2
// OUT: cleaned 1
#include <pthread.h>
#include <stdio.h>

static void clean(long *number) { printf("cleaned %ld\n", *number); }

volatile long sink;
long depth;
static void (*const levels[6])(void);

__attribute__((noinline)) void descend(long a, long b, long c, long d) {
    sink = a ^ b ^ c ^ d;
    if (++depth == 6) pthread_exit(0);
    levels[depth]();
}

#define LEVEL(n) static void level##n(void) { \
    __attribute__((cleanup(clean))) long number = n; \
    sink = n; \
    descend(0x1111111111, 0x2222222222, 0x3333333333, 0x4444444444); \
}
LEVEL(1) LEVEL(2) LEVEL(3) LEVEL(4) LEVEL(5)
static void (*const levels[6])(void) = {0, level1, level2, level3, level4, level5};

static void *start(void *unused) {
    descend(0x1111111111, 0x2222222222, 0x3333333333, 0x4444444444);
    return 0;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, start, 0);
    pthread_join(thread, 0);
}
