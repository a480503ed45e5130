// A difference in any one byte of a field is found, and one in the padding is not.
// FLAGS: -enable-pass=mergeicmps
// OUT: 11110000111111111110111111111111 32
#include <stdio.h>
#include <string.h>

struct record { int a; long b; short c; char d; int e; void *f; } left, right;

__attribute__((noinline)) _Bool differ(void) {
  return left.c != right.c || right.b != left.b || left.a != right.a || left.f != right.f || left.d != right.d || left.e != right.e;
}

int main(void) {
  int clean = 0;
  for (unsigned byte = 0; byte < sizeof left; byte++) {
    memset(&left, 7, sizeof left), memset(&right, 7, sizeof right);
    clean += !differ();
    ((char *)&right)[byte]++;
    putchar('0' + differ());
  }
  printf(" %d\n", clean);
}
