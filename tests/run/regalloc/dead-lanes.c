// Loads of one lane, of whose tuple only a part is read.
// TARGET: aarch64
// FLAGS: -enable-pass=detect-dead-lanes -enable-pass=processimpdefs
// ALLOCATORS: basic pbqp ion
// OUT: 4 18 12 16
// OUT: 7 1 7 7
#include <arm_neon.h>
#include <stdio.h>

__attribute__((noinline)) int32x4_t first_only(int32x4_t a, int32x4_t b, const int *p, int count) {
  int32x4x2_t pair = {{a, b}};
  for (int i = 0; i < count; i++) {
    pair.val[1] *= pair.val[0];
    pair = vld2q_lane_s32(p + 2 * i, pair, 1);
    pair.val[0] += pair.val[0];
  }
  return pair.val[0];
}

// The first vector is read only by way of the last.
__attribute__((noinline)) int32x4_t last_only(int32x4_t a, const int *p, int count) {
  int32x4x3_t triple = {{a, a * a, a + a}};
  for (int i = 0; i < count; i++) {
    triple.val[2] = triple.val[0];
    triple = vld3q_lane_s32(p, triple, 1);
  }
  return triple.val[2];
}

int numbers[] = {5, 6, 1, 8, 9, 10};
volatile int two = 2;

static void show(int32x4_t v) { printf("%d %d %d %d\n", v[0], v[1], v[2], v[3]); }

int main(void) {
  show(first_only((int32x4_t){1, 2, 3, 4}, vdupq_n_s32(3), numbers + 2, two));
  show(last_only(vdupq_n_s32(7), numbers, two));
}
