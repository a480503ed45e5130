// round() takes halves away from zero whatever the rounding mode, and leaves whole numbers as they are.
// TARGET: x86_64
// REQUIRES: cpu:sse4_1
// CFLAGS: -frounding-math -msse4.1
// OUT: 1 -3 4503599627370497 1 8388609
// OUT: 1 -3 4503599627370497 1 8388609
// OUT: 1 -3 4503599627370497 1 8388609
#include <fenv.h>
#include <math.h>
#include <stdio.h>

static volatile double doubles[] = {0.5, -2.5, 4503599627370497.0};
static volatile float floats[] = {0.5f, 8388609.0f};

int main(void) {
  const int modes[] = {FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
  for (int index = 0; index < 3; index++) {
    fesetround(modes[index]);
    printf("%.0f %.0f %.0f ", round(doubles[0]), round(doubles[1]), round(doubles[2]));
    printf("%.0f %.0f\n", roundf(floats[0]), roundf(floats[1]));
  }
}
