// Neighbouring accesses keep their order where they may overlap, and pointers that step keep their old value.
// OUT: 5 9 9 | 1 | 10 | 7 3 | 1
#include <stdio.h>

#define SEPARATE __attribute__((noinline))

SEPARATE long load_around(long *pair, long *other) {
  long first = pair[0];
  other[0] = 7, other[1] = 4;
  return first + pair[1];
}

SEPARATE long store_around(long *pair, long *other, long value) {
  pair[0] = value;
  long seen = other[0] + other[1];
  pair[1] = value;
  return seen;
}

SEPARATE void link_to_self(void **next, void **end) {
#pragma clang loop unroll(disable) vectorize(disable)
  for (; next != end; next++) *next = next;
}

SEPARATE long follow(long **node) {
  long *next = node[0];
  return next[0] + (long)node[1];
}

SEPARATE void swap(int *pair) {
  int first = pair[0];
  pair[0] = pair[1], pair[1] = first;
}

SEPARATE long measure(const char *text) {
  const char *end = text;
  while (*++end != '.') {}
  return end - text;
}

int main(void) {
  long pair[2] = {1, 2}, zeros[2] = {0, 0}, three = 3, *node[2] = {&three, (long *)7};
  void *cells[3];
  int small[2] = {3, 7};
  link_to_self(cells, cells + 3), swap(small);
  long loaded = load_around(pair, pair), stored = store_around(zeros, zeros, 9);
  printf("%ld %ld %ld | %d | %ld | %d %d | %ld\n", loaded, stored, zeros[1], cells[0] == cells && cells[2] == cells + 2,
         follow(node), small[0], small[1], measure("a."));
}
