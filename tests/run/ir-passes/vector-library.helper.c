#include <math.h>
#include <stdio.h>

// Older versions of glibc have no libmvec for AArch64.
#ifdef __aarch64__
#include <arm_neon.h>
float32x4_t _ZGVnN4v_sinf(float32x4_t x) { return (float32x4_t){sinf(x[0]), sinf(x[1]), sinf(x[2]), sinf(x[3])}; }
float64x2_t _ZGVnN2vv_pow(float64x2_t x, float64x2_t y) { return (float64x2_t){pow(x[0], y[0]), pow(x[1], y[1])}; }
#endif

void sines2(float *), sines4(float *), sines11(float *), powers(double *);

static void show(void sines(float *), int count) {
  float lanes[11] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  sines(lanes);
  for (int lane = 0; lane < count; lane++) printf("%.3f ", lanes[lane]);
  puts("");
}

int main(void) {
  double lanes[3] = {2, 3, 4};
  show(sines2, 2), show(sines4, 4), show(sines11, 11);
  powers(lanes);
  printf("%.3f %.3f %.3f\n", lanes[0], lanes[1], lanes[2]);
}
