// Values stay right when the blocks that define them are copied: a computed goto, and a small join inside a loop.
// ALLOCATORS: basic pbqp ion
// FLAGS: -enable-pass=early-tailduplication
// OUT: 13 21
// OUT: 111
#include <stdio.h>

// The two registers change places, so the copies for the dispatch block's phis must not see each other.
__attribute__((noinline)) void interpret(const char *code, long first, long second) {
  static const void *const handlers[] = {&&add, &&exchange, &&stop};
  goto *handlers[*code++];
add:
  first += second;
  goto *handlers[*code++];
exchange: {
  long old = first;
  first = second;
  second = old;
  goto *handlers[*code++];
}
stop:
  printf("%ld %ld\n", first, second);
}

__attribute__((noinline)) long halve(long n) { return n / 2; }
__attribute__((noinline)) long triple(long n) { return 3 * n + 1; }

__attribute__((noinline)) int collatz_steps(long n) {
  int steps = 0;
  do {
    n = n & 1 ? triple(n) : halve(n);
    steps++;
  } while (n != 1);
  return steps;
}

int main(void) {
  interpret("\0\1\0\1\0\1\0\1\0\1\0\1\2", 1, 1);
  printf("%d\n", collatz_steps(27));
}
