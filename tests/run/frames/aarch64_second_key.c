// The unwinder finds its way through frames whose return addresses are signed with the second key.
// TARGET: aarch64
// CFLAGS: -mbranch-protection=pac-ret+b-key+bti -fexceptions
// OUT: cleaned
#include <pthread.h>
#include <stdio.h>

static void clean(int *unused) { puts("cleaned"); }

__attribute__((noinline)) static void leave(void) { pthread_exit(0); }

int main(void) {
    __attribute__((cleanup(clean))) int guard;
    leave();
}
