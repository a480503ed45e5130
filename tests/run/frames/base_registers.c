// Accesses of all sizes to the far end of a frame, through shared bases: in a row, in a loop, and under a dynamic alloca.
// FLAGS: -enable-pass=localstackalloc
// OUT: 10 55
// OUT: 6 7
#include <stdio.h>

struct far {
  char gap[70000];
  char byte;
  short half;
  long word;
  double real;
  long total;
};

__attribute__((noinline)) void fill(volatile struct far *far) { far->byte = 1, far->half = 2, far->word = 3, far->real = 4; }

__attribute__((noinline)) void fixed(int count) {
  volatile struct far far;
  fill(&far);
  far.total = 0;
  for (int i = 1; i <= count; i++)
    far.total += i;
  printf("%ld %ld\n", far.byte + far.half + far.word + (long)far.real, far.total);
}

__attribute__((noinline)) void dynamic(int count) {
  volatile long array[10000], more[count];
  array[0] = 1, array[1] = 2, array[2] = 3, more[count - 1] = 7;
  printf("%ld %ld\n", array[0] + array[1] + array[2], more[count - 1]);
}

int main(int count, char **arguments) {
  fixed(10 * count);
  dynamic(5 * count);
}
