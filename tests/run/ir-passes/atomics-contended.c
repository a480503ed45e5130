// Threads that race through compare-exchange loops lose no update.
// TARGET: x86_64
// CFLAGS: -mcx16
// REQUIRES: cpu:cx16
// OUT: 80000 80000 80000
#include <pthread.h>
#include <stdio.h>

static double sum;
static unsigned __int128 wide;

static void *work(void *unused) {
  for (int i = 0; i < 20000; i++) {
    __atomic_fetch_add(&sum, 1.0, __ATOMIC_RELAXED);
    __sync_fetch_and_add(&wide, ((unsigned __int128)1 << 64) + 1);
  }
  return unused;
}

int main(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, 0);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
  printf("%g %d %d\n", sum, (int)(wide >> 64), (int)wide);
}
