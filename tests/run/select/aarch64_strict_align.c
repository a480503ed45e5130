// Accesses that are cut up for their alignment move the same bytes.
// TARGET: aarch64
// CFLAGS: -mstrict-align
// OUT: -2 305419897 81985529216486896 2.5 4.25 2 8 7
#include <stdio.h>

typedef int four __attribute__((vector_size(16)));
struct __attribute__((packed)) fields { char first; short half; int word; long wide; float real; long double quad; four lanes; char last; };

__attribute__((noinline)) void step(struct fields *to, const struct fields *from) {
  to->half = from->half + 1, to->word = from->word + 1, to->wide = from->wide + 1;
  to->real = from->real + 1, to->quad = from->quad + 1, to->lanes = from->lanes + from->lanes;
}

int main(void) {
  struct fields from = {0, -3, 0x12345678, 0x123456789abcdef, 1.5, 3.25, {1, 2, 3, 4}, 7}, to = from;
  step(&to, &from);
  printf("%d %d %ld %g %Lg %d %d %d\n", to.half, to.word, to.wide, to.real, to.quad, to.lanes[0], to.lanes[3], to.last);
}
