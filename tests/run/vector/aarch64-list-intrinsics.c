// TARGET: aarch64
// OUT: records 2d85d7e9
// OUT: single_lanes 28b7f76c
// OUT: permutations db988f65
// OUT: tables 8f09a332
#include "inputs/neon.h"

static unsigned char from[64], to[64];

static void start(void) { memcpy(from, a.bytes, 32), memcpy(from + 32, b.bytes, 32); }

#define IN (const void *)from
#define STORED(store) (memset(to, 0, sizeof to), store, note(to, sizeof to))
#define SOME_TYPES(test) test(, u8, 7), test(q, u8, 13), test(, s16, 2), test(q, f32, 3), test(, u64, 0), test(q, f64, 1)

static void records(void) {
#define LIST(q, t, k, lane) \
  T(vld##k##q##_##t(IN)), T(vld##k##q##_dup_##t(IN)), T(vld##k##q##_lane_##t((void *)c.bytes, vld1##q##_##t##_x##k(IN), lane)), \
  STORED(vst##k##q##_##t((void *)to, vld1##q##_##t##_x##k(IN))), STORED(vst1##q##_##t##_x##k((void *)to, vld##k##q##_##t(IN))), \
  STORED(vst##k##q##_lane_##t((void *)to, vld##k##q##_##t(IN), lane))
#define LISTS(q, t, lane) LIST(q, t, 2, lane), LIST(q, t, 3, lane), LIST(q, t, 4, lane)
  start(), SOME_TYPES(LISTS);
}

static void single_lanes(void) {
#define LANE(q, t, lane) \
  T(vld1##q##_dup_##t(IN)), T(vld1##q##_lane_##t(IN, C(q, t), lane)), STORED(vst1##q##_lane_##t((void *)to, C(q, t), lane)), \
  T(vdup##q##_lane_##t(A(, t), 0)), T(vcopy##q##_lane_##t(A(q, t), lane, B(, t), 0)), T(vext##q##_##t(A(q, t), B(q, t), lane))
  start(), SOME_TYPES(LANE);
}

static void permutations(void) {
#define PERMUTE(q, s, n, w) TWO(vzip, q, s##n), TWO(vuzp, q, s##n), TWO(vtrn, q, s##n), ONE(vrev64, q, s##n)
  NARROW_SIGNED(PERMUTE), ONE(vrev16, q, u8), ONE(vrev32, , u16);
}

static void tables(void) {
#define LOOK_UP(q, k, table) \
  T(vqtbl##k##q##_u8(table, C(q, u8) % 80)), T(vqtbx##k##q##_u8(A(q, u8), table, C(q, u8) % 80))
#define TABLES(size) LOOK_UP(size, 1, vld1q_u8(IN)), LOOK_UP(size, 2, vld2q_u8(IN)), LOOK_UP(size, 3, vld3q_u8(IN)), \
  LOOK_UP(size, 4, vld4q_u8(IN))
  start(), TABLES(), TABLES(q);
  T(vtbl3_u8(vld3_u8(IN), C(, u8) % 32)), T(vtbx1_u8(A(, u8), B(, u8), C(, u8) % 16));
}

int main(void) { RUN(records), RUN(single_lanes), RUN(permutations), RUN(tables); }
