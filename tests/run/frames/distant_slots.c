// Variables, spills and stack arguments are reached across arrays of every size that takes another instruction.
// OUT: 4061 4061 4061 4061 4061
#include <pthread.h>
#include <stdio.h>

#define SEPARATE __attribute__((noinline))

SEPARATE void fill(volatile char *bytes, long count) { bytes[0] = 1, bytes[count - 1] = 2; }

#define FRAME(name, size, align, dynamic) \
  SEPARATE long name(long a, long b, long c, long d, long e, long f, long g, long h, long i, short j, double k) { \
    _Alignas(align) char low[size]; \
    char high[size], *more = dynamic ? __builtin_alloca(a + 8) : low; \
    volatile long pair[2] = {1000, 3000}; \
    fill(more, 8), fill(low, size), fill(high, size); \
    return a + b + c + d + e + f + g + h + i + j + (long)k + low[0] + high[size - 1] + pair[0] + pair[1] + \
           (unsigned long)low % align; \
  }
FRAME(small, 301, 1, 0)
FRAME(medium, 40001, 64, 0)
FRAME(moving, 5001, 32, 1)
FRAME(large, 9000001, 16, 0)
FRAME(large_moving, 17000001, 1, 1)

static void *run(void *unused) {
  __typeof__(small) *volatile frames[] = {small, medium, moving, large, large_moving};
  for (int index = 0; index < 5; index++) printf("%ld ", frames[index](1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 3.5));
  return unused;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 40 << 20);
  pthread_create(&thread, &attributes, run, 0);
  pthread_join(thread, 0);
}
