// TARGET: aarch64
// CFLAGS: -ffp-contract=off
// OUT: arithmetic 130a2b88
// OUT: pairs 9c63f194
// OUT: conversions c818cded
// OUT: scalars 6d8b9051
#include "inputs/neon.h"

#define X(q, n) vld1##q##_f##n(FIRST_##n)
#define Y(q, n) vld1##q##_f##n(SECOND_##n)
#define FIRST_32 fa.floats
#define FIRST_64 da.doubles
#define SECOND_32 fb.floats
#define SECOND_64 db.doubles
#define OF_X(name, q, n) T(name##q##_f##n(X(q, n)))
#define OF_BOTH(name, q, n) T(name##q##_f##n(X(q, n), Y(q, n)))
#define FLOATS(test) test(, 32), test(q, 32), test(, 64), test(q, 64)

static void arithmetic(void) {
#define COMPUTE(size, n) \
  OF_BOTH(vabd, size, n), OF_BOTH(vmax, size, n), OF_BOTH(vmin, size, n), OF_BOTH(vmaxnm, size, n), OF_BOTH(vminnm, size, n), \
  OF_BOTH(vmulx, size, n), OF_BOTH(vrecps, size, n), OF_BOTH(vrsqrts, size, n), OF_X(vrecpe, size, n), OF_X(vrsqrte, size, n), \
  OF_BOTH(vcage, size, n), OF_BOTH(vcalt, size, n), OF_BOTH(vcle, size, n), OF_X(vcgtz, size, n), OF_X(vrndn, size, n), \
  OF_X(vrnda, size, n), T(vfms##size##_f##n(X(size, n), Y(size, n), X(size, n))), \
  T(vfma##size##_laneq_f##n(X(size, n), Y(size, n), X(q, n), 1)), T(vmul##size##_n_f##n(X(size, n), SECOND_##n[3]))
  FLOATS(COMPUTE);
}

static void pairs(void) {
#define COMBINE(q, n) \
  OF_BOTH(vpadd, q, n), OF_BOTH(vpmax, q, n), OF_BOTH(vpmin, q, n), OF_BOTH(vpmaxnm, q, n), OF_BOTH(vpminnm, q, n), \
  OF_X(vaddv, q, n), OF_X(vmaxv, q, n), OF_X(vminv, q, n), OF_X(vmaxnmv, q, n), OF_X(vminnmv, q, n)
  COMBINE(, 32), COMBINE(q, 32), COMBINE(q, 64);
}

static void conversions(void) {
#define ROUND(name, q, n) T(name##q##_s##n##_f##n(X(q, n))), T(name##q##_u##n##_f##n(X(q, n)))
#define FIXED(q, s, n) T(vcvt##q##_n_##s##n##_f##n(X(q, n), 3)), T(vcvt##q##_n_f##n##_##s##n(A(q, s##n), n))
#define CONVERT(q, n) \
  ROUND(vcvt, q, n), ROUND(vcvta, q, n), ROUND(vcvtm, q, n), ROUND(vcvtn, q, n), ROUND(vcvtp, q, n), \
  FIXED(q, s, n), FIXED(q, u, n), T(vcvt##q##_f##n##_u##n(A(q, u##n)))
  FLOATS(CONVERT);
  T(vcvt_f16_f32(X(q, 32))), T(vcvt_high_f32_f16(vcvt_high_f16_f32(vcvt_f16_f32(X(q, 32)), Y(q, 32))));
  T(vcvt_high_f64_f32(X(q, 32))), T(vcvt_high_f32_f64(Y(, 32), X(q, 64))), T(vcvtx_high_f32_f64(Y(, 32), X(q, 64) / 3));
}

static void scalars(void) {
  float x = fa.floats[0], y = fb.floats[0];
  double p = da.doubles[0], q = db.doubles[0];
  T(vabds_f32(x, y)), T(vmulxd_f64(p, q)), T(vrecpxs_f32(x)), T(vrecped_f64(p)), T(vrsqrtss_f32(x, y));
  T(vcages_f32(x, y)), T(vcagtd_f64(p, q)), T(vcvtxd_f32_f64(p / 3)), T(vcvtas_s32_f32(x)), T(vcvtmd_u64_f64(p));
  T(vcvts_n_s32_f32(x, 5)), T(vcvtd_n_u64_f64(p, 60)), T(vcvts_n_f32_u32(a.words[0], 7)), T(vcvtd_n_f64_s64(a.quads[0], 9));
}

int main(void) { RUN(arithmetic), RUN(pairs), RUN(conversions), RUN(scalars); }
