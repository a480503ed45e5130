// Tables of labels, and of their distances, still lead to the right places when the labels are numbers.
// FLAGS: -enable-pass=indirectbr-expand
// OUT: 42 42
#include <stdio.h>

__attribute__((noinline)) int by_address(const char *code) {
  static void *const table[] = {&&stop, &&add, &&nothing, &&twice};
  int value = 0;
  goto *table[*code++];
add:
  value += 3;
nothing:
  goto *table[*code++];
twice:
  value *= 2;
  goto *table[*code++];
stop:
  return value;
}

__attribute__((noinline)) int by_distance(const char *code) {
  static const int table[] = {&&stop - &&add, 0, &&nothing - &&add, &&twice - &&add};
  int value = 0;
  goto *(&&add + table[*code++]);
add:
  value += 3;
nothing:
  goto *(&&add + table[*code++]);
twice:
  value *= 2;
  goto *(&&add + table[*code++]);
stop:
  return value;
}

const char *volatile program = "\1\3\2\1\3\1\3";

int main(void) { printf("%d %d\n", by_address(program), by_distance(program)); }
