// Values that do not change between `setjmp` and `longjmp` survive, whatever the code in between does with registers.
// ALLOCATORS: basic pbqp ion
// TARGET: x86_64
// OUT: 1 2 3 4 5 6 7 8 4.5 1372
// OUT: 1 2 3 4 5 6 7 8 4.5 1372
// OUT: 41
#include <setjmp.h>
#include <stdio.h>

#define SEPARATE __attribute__((noinline))

static jmp_buf library_buffer;
static void *builtin_buffer[5];
static volatile long source;

SEPARATE void leave(int is_builtin, long noise) {
  source = noise;
  if (is_builtin) __builtin_longjmp(builtin_buffer, 1);
  longjmp(library_buffer, 1);
}

SEPARATE long next(void) { return ++source; }

#define SURVIVE(name, set, is_builtin) \
  SEPARATE void name(int size) { \
    source = 0; \
    long a = next(), b = next(), c = next(), d = next(), e = next(), f = next(), g = next(), h = next(); \
    double real = next() / 2.0; \
    if (set) { \
      printf("%ld %ld %ld %ld %ld %ld %ld %ld %g %ld\n", a, b, c, d, e, f, g, h, real, source); \
      return; \
    } \
    volatile char dynamic[size]; \
    long s = a + next(), t = b + next(), u = c + next(), v = d + next(), w = e + next(), x = f + next(); \
    long y = g + next(), z = h + next(); \
    dynamic[0] = next(); \
    leave(is_builtin, s * t + u * v + w * x + y * z); \
  }

SURVIVE(by_library, setjmp(library_buffer), 0)
SURVIVE(by_builtin, __builtin_setjmp(builtin_buffer), 1)

int main(int count, char **arguments) {
  long kept = next() + 40;
  by_library(count);
  by_builtin(count);
  printf("%ld\n", kept);
}
