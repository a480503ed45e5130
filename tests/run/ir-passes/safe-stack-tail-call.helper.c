#include <stdio.h>

static _Alignas(16) char stack[1024];
__thread char *__safestack_unsafe_stack_ptr = stack + sizeof stack;

void start(long *);

void *memcpy(void *to, const void *from, size_t bytes) {
  for (volatile char *unused = stack; unused < __safestack_unsafe_stack_ptr; unused++) *unused = -1;
  for (size_t index = 0; index < bytes; index++) ((volatile char *)to)[index] = ((const char *)from)[index];
  return to;
}

void change(long *words) { words[39] = 9; }

void print(long *words) {
  printf("%ld %ld, top %td\n", words[0], words[39], stack + sizeof stack - __safestack_unsafe_stack_ptr);
}

int main(void) {
  static long words[40] = {7};
  start(words);
}
