// Signed return addresses are checked on return and before a tail call, and an unwinder can follow them.
// TARGET: aarch64
// CFLAGS: -mbranch-protection=standard -fexceptions
// OUT: 1 6 0
// OUT: cleaned 2
#include <pthread.h>
#include <stdio.h>

#define SEPARATE __attribute__((noinline))

static void clean(int *value) { printf("cleaned %d\n", *value); }
SEPARATE int is_plain(void) {
  return ((unsigned long)__builtin_return_address(0) | (unsigned long)__builtin_return_address(1)) >> 48 == 0;
}
SEPARATE int triple(int value) { return 3 * value; }
int (*volatile indirect)(int) = triple;

SEPARATE int hand_on(int value) {
  if (value == 0) return 0;
  return indirect(is_plain() + value);
}

SEPARATE void leave(int depth) {
  if (depth == 0) pthread_exit(0);
  leave(depth - 1);
  puts("not reached");
}

static void *run(void *unused) {
  __attribute__((cleanup(clean))) int depth = 2;
  leave(depth);
  return unused;
}

int main(int count, char **arguments) {
  printf("%d %d %d\n", is_plain(), hand_on(count), hand_on(count - 1));
  pthread_t thread;
  pthread_create(&thread, 0, run, 0);
  pthread_join(thread, 0);
}
