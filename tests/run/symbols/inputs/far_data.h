// Whichever way the linker orders them, some of these lie more than 2 GiB from the code.
#include <math.h>
#include <stdio.h>

enum { GIB = 1 << 30 };
char first[GIB], second[GIB];
static char third[GIB], fourth[GIB];
static const int table[20000] = {[19999] = 7};
static char *volatile last = &fourth[GIB - 1];
static __thread int calls;

__attribute__((noinline)) static double pick(int which, double scale) {
  calls++;
  switch (which) {
  case 0: return first[GIB - 1];
  case 1: return second[which] * 1.5;
  case 2: return third[GIB - which];
  case 3: return *last + fourth[0];
  case 4: return table[19995 + which];
  default: return fmod(scale, 2.25);
  }
}

int main(int one, char **arguments) {
  first[GIB - one] = 1, second[1] = 2, third[GIB - 2] = 4, fourth[GIB - 1] = 5, fourth[one - 1] = 1;
  for (int which = 0; which < 6 * one; which++) printf("%g ", pick(which, 5.0 * one));
  printf("%d\n", calls);
}
