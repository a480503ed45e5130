// Ending a thread unwinds it through C frames, one with a dynamic size, and runs their clean-ups.
// CFLAGS: -fexceptions
// OUT: inner 3
// OUT: outer 1
#include <pthread.h>
#include <stdio.h>

static void inner(int *value) { printf("inner %d\n", *value); }
static void outer(int *value) { printf("outer %d\n", *value); }

__attribute__((noinline)) static void leave(int size) {
  volatile char buffer[size];
  int value __attribute__((cleanup(inner))) = 2;
  buffer[0] = 1;
  value += buffer[0];
  pthread_exit(0);
}

static void *run(void *size) {
  int value __attribute__((cleanup(outer))) = 1;
  leave(*(int *)size);
  return 0;
}

int main(void) {
  pthread_t thread;
  int size = 100;
  return pthread_create(&thread, 0, run, &size) || pthread_join(thread, 0);
}
