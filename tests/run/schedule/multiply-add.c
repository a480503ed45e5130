// Shared products, which `machine-combiner` fuses with each of their sums. All values are exact.
// TARGET: x86_64
// REQUIRES: cpu:fma cpu:avx2
// CFLAGS: -ffp-contract=fast -mavx2 -mfma
// FLAGS: -enable-pass=machine-combiner
// OUT: 8 -8 14
// OUT: 17 -17 23
#include <stdio.h>

typedef float Floats __attribute__((vector_size(32)));

#define TERMS(name, Type)                                                                                              \
  __attribute__((noinline)) void name(Type a, Type b, Type c, volatile Type *out) {                                    \
    Type product = a * b;                                                                                              \
    out[0] = product - c, out[1] = c - product, out[2] = product + c;                                                  \
  }

TERMS(scalars, double)
TERMS(vectors, Floats)

int main(void) {
  double s[3];
  Floats v[3];
  scalars(2, 5.5, 3, s);
  vectors((Floats){} + 4, (Floats){} + 5, (Floats){} + 3, v);
  printf("%g %g %g\n%g %g %g\n", s[0], s[1], s[2], v[0][6], v[1][6], v[2][6]);
}
