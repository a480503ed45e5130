// TARGET: aarch64
// OUT: same_width 6b701bf8
// OUT: shifts 89a49591
// OUT: widening 3982d900
// OUT: narrowing 7d6682c0
// OUT: reductions ecc70b2a
// OUT: scalars 38d1f48c
#include "inputs/neon.h"

static void same_width(void) {
#define SHORT(q, s, n, w) \
  TWO(vhadd, q, s##n), TWO(vrhadd, q, s##n), TWO(vhsub, q, s##n), TWO(vabd, q, s##n), THREE(vaba, q, s##n), \
  TWO(vmax, q, s##n), TWO(vmin, q, s##n), TWO(vpmax, q, s##n), TWO(vpmin, q, s##n), TWO(vpadd, q, s##n), \
  THREE(vmla, q, s##n), THREE(vmls, q, s##n), ONE(vclz, q, s##n), ONE(vcls, q, s##n)
#define ANY(q, s, n, w) \
  TWO(vqadd, q, s##n), TWO(vqsub, q, s##n), TWO(vtst, q, s##n), TWO(vcge, q, s##n), TWO(vbic, q, s##n), \
  T(vbsl##q##_##s##n(C(q, u##n), A(q, s##n), B(q, s##n)))
#define WITH_SIGN(q, s, n, w) \
  ONE(vqabs, q, s##n), ONE(vqneg, q, s##n), ONE(vabs, q, s##n), ONE(vcgez, q, s##n), \
  T(vuqadd##q##_s##n(A(q, s##n), B(q, u##n))), T(vsqadd##q##_u##n(A(q, u##n), B(q, s##n)))
#define DOUBLING(q, s, n, w) \
  TWO(vqdmulh, q, s##n), TWO(vqrdmulh, q, s##n), T(vqdmulh##q##_lane_s##n(A(q, s##n), B(, s##n), 1)), \
  T(vqrdmulh##q##_laneq_s##n(A(q, s##n), vld1q_s##n((void *)b.bytes), 3)), T(vmul##q##_laneq_s##n(A(q, s##n), vld1q_s##n((void *)b.bytes), 2))
  NARROW(SHORT), INTEGERS(ANY), SIGNED(WITH_SIGN), SIZES(DOUBLING, s, 16, 32), SIZES(DOUBLING, s, 32, 64);
  TWO(vmul, q, p8), ONE(vcnt, , u8), ONE(vrbit, q, u8), ONE(vrecpe, q, u32), ONE(vrsqrte, , u32), TWO(vpadd, q, s64);
}

static void shifts(void) {
#define BY(name, q, t, n) T(name##q##_##t(A(q, t), vshr##q##_n_s##n(B(q, s##n), n - 5)))
#define INTO(name, q, t) T(name##q##_n_##t(A(q, t), B(q, t), 3))
#define SHIFTS(q, s, n, w) \
  BY(vshl, q, s##n, n), BY(vrshl, q, s##n, n), BY(vqshl, q, s##n, n), BY(vqrshl, q, s##n, n), \
  T(vrshr##q##_n_##s##n(A(q, s##n), n)), T(vqshl##q##_n_##s##n(A(q, s##n), 2)), \
  INTO(vsra, q, s##n), INTO(vrsra, q, s##n), INTO(vsli, q, s##n), INTO(vsri, q, s##n)
#define TO_UNSIGNED(q, s, n, w) T(vqshlu##q##_n_s##n(A(q, s##n), 1))
  INTEGERS(SHIFTS), SIGNED(TO_UNSIGNED);
}

#define WIDTHS(test, s) test(s, 8, 16), test(s, 16, 32), test(s, 32, 64)

static void widening(void) {
#define LONG(name, t) TWO(name, , t), T(name##_high_##t(A(q, t), B(q, t)))
#define ONTO(name, t, wide) T(name##_##t(C(q, wide), A(, t), B(, t))), T(name##_high_##t(C(q, wide), A(q, t), B(q, t)))
#define WIDEN(s, n, w) \
  LONG(vaddl, s##n), LONG(vsubl, s##n), LONG(vmull, s##n), LONG(vabdl, s##n), \
  ONTO(vmlal, s##n, s##w), ONTO(vmlsl, s##n, s##w), ONTO(vabal, s##n, s##w), \
  T(vaddw_##s##n(A(q, s##w), B(, s##n))), T(vsubw_high_##s##n(A(q, s##w), B(q, s##n))), \
  T(vshll_n_##s##n(A(, s##n), n)), T(vshll_high_n_##s##n(A(q, s##n), 3)), ONE(vpaddl, , s##n), \
  T(vpadalq_##s##n(A(q, s##w), B(q, s##n))), T(vpadal_##s##n(A(, s##w), B(, s##n)))
  WIDTHS(WIDEN, s), WIDTHS(WIDEN, u);
  LONG(vqdmull, s16), ONTO(vqdmlal, s32, s64), ONTO(vqdmlsl, s16, s32), LONG(vmull, p8);
  T(vmull_n_s16(A(, s16), -300)), T(vmull_n_u16(A(, u16), 50000)), T(vmull_u16(A(, u16), vget_high_u16(B(q, u16))));
}

static void narrowing(void) {
#define BOTH(name, suffix, low, ...) T(name##suffix(__VA_ARGS__)), T(name##_high##suffix(C(, low), __VA_ARGS__))
#define SHIFTED(name, low, wide, amount) BOTH(name, _n_##wide, low, A(q, wide), amount)
#define SUMMED(name, low, wide) BOTH(name, _##wide, low, A(q, wide), B(q, wide))
#define NARROWED(s, n, w) \
  BOTH(vmovn, _##s##w, s##n, A(q, s##w)), BOTH(vqmovn, _##s##w, s##n, A(q, s##w)), \
  SHIFTED(vshrn, s##n, s##w, 3), SHIFTED(vrshrn, s##n, s##w, n), SHIFTED(vqshrn, s##n, s##w, n), \
  SHIFTED(vqrshrn, s##n, s##w, 7), SUMMED(vaddhn, s##n, s##w), SUMMED(vsubhn, s##n, s##w), \
  SUMMED(vraddhn, s##n, s##w), SUMMED(vrsubhn, s##n, s##w)
#define UNSIGNED(s, n, w) \
  BOTH(vqmovun, _s##w, u##n, A(q, s##w)), SHIFTED(vqshrun, u##n, s##w, 5), SHIFTED(vqrshrun, u##n, s##w, n)
  WIDTHS(NARROWED, s), WIDTHS(NARROWED, u), WIDTHS(UNSIGNED, s);
}

static void reductions(void) {
#define REDUCE(q, s, n, w) ONE(vaddv, q, s##n), ONE(vaddlv, q, s##n), ONE(vmaxv, q, s##n), ONE(vminv, q, s##n)
  NARROW(REDUCE), ONE(vaddv, q, u64), T(vpaddd_s64(A(q, s64)));
}

static void scalars(void) {
  int x = a.words[0], y = b.words[0];
  long long p = a.quads[0], q = b.quads[0];
  T(vqaddb_s8(x, y)), T(vqsubh_u16(x, y)), T(vqadds_s32(x, y)), T(vqsubd_s64(p, q)), T(vqabss_s32(x)), T(vabsd_s64(p));
  T(vqdmulhs_s32(x, y)), T(vqrdmulhh_s16(x, y)), T(vqdmulls_s32(x, y)), T(vqdmlals_s32(p, x, y)), T(vuqaddd_s64(p, q));
  T(vqmovnd_s64(p)), T(vqmovund_s64(p)), T(vqmovns_u32(x)), T(vqrshrnd_n_s64(p, 30)), T(vqshrund_n_s64(p, 31));
  T(vqshls_n_s32(x, 2)), T(vqshlud_n_s64(p, 1)), T(vrshrd_n_u64(p, 9)), T(vshld_s64(p, y % 70)), T(vsrid_n_u64(p, q, 5));
}

int main(void) { RUN(same_width), RUN(shifts), RUN(widening), RUN(narrowing), RUN(reductions), RUN(scalars); }
