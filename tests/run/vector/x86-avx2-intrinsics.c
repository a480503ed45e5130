// TARGET: x86_64
// REQUIRES: cpu:avx2 cpu:fma cpu:f16c cpu:bmi2
// CFLAGS: -march=x86-64-v3
// OUT: floats d877d1d9
// OUT: integers 921601c7
// OUT: moves ad7153d3
// OUT: memory 3620bdac
// OUT: bits c25bae72
// OUT: contracted 3bd15d1e
// OUT: calls 845cd269
#include "inputs/intrinsics.h"

static void floats(void) {
  T(_mm256_min_ps(fa.ws, fb.ws)), T(_mm256_max_pd(da.wd, db.wd)), T(_mm256_addsub_ps(fa.ws, fb.ws));
  T(_mm256_hadd_pd(da.wd, db.wd)), T(_mm256_hsub_ps(fa.ws, fb.ws)), T(_mm256_dp_ps(fa.ws, fb.ws, 0x7d));
  T(_mm256_round_ps(fa.ws, 9)), T(_mm256_cmp_ps(a.ws, b.ws, _CMP_EQ_UQ)), T(_mm_cmp_sd(a.d, b.d, _CMP_NGT_UQ));
  T(_mm256_fmadd_ps(fa.ws, fb.ws, fa.ws)), T(_mm256_fnmsub_pd(da.wd, db.wd, db.wd)), T(_mm_fmsub_ss(fa.s, fb.s, fa.s));
  T(_mm256_fmaddsub_ps(fa.ws, fb.ws, fb.ws)), T(_mm_fmsubadd_pd(da.d, db.d, da.d));
  T(_mm256_cvtpd_ps(da.wd)), T(_mm256_cvtps_epi32(fa.ws)), T(_mm256_cvttpd_epi32(da.wd)), T(_mm256_cvtpd_epi32(da.wd));
  T(_mm256_cvtps_ph(fa.ws, 1)), T(_mm_cvtps_ph(fa.s, 0)), T(_mm256_cvtph_ps(a.i & _mm_set1_epi16(0xbfff)));
  T((_Float16)fa.floats[0]), T((float)(_Float16)fb.floats[0]);
}

static void integers(void) {
  T(_mm256_mulhi_epi16(a.wi, b.wi)), T(_mm256_madd_epi16(a.wi, b.wi)), T(_mm256_maddubs_epi16(a.wi, b.wi));
  T(_mm256_avg_epu8(a.wi, b.wi)), T(_mm256_sad_epu8(a.wi, b.wi)), T(_mm256_mpsadbw_epu8(a.wi, b.wi, 0x2d));
  T(_mm256_hadd_epi32(a.wi, b.wi)), T(_mm256_sign_epi8(a.wi, b.wi)), T(_mm256_packus_epi32(a.wi, b.wi));
  __m256i counts = c.wi & _mm256_set1_epi64x(0x2f0000003f);
  T(_mm256_sllv_epi32(a.wi, counts)), T(_mm_srlv_epi64(a.i, c.i & 127)), T(_mm256_srav_epi32(a.wi, counts));
  T(_mm256_slli_epi16(a.wi, c.bytes[0] % 20)), T(_mm256_sra_epi32(a.wi, c.i & 63)), T(_mm256_srli_epi64(a.wi, 7));
}

static void moves(void) {
  T(_mm256_shuffle_epi8(a.wi, b.wi)), T(_mm256_permutevar8x32_epi32(a.wi, b.wi)), T(_mm256_permutevar8x32_ps(a.ws, b.wi));
  T(_mm256_permutevar_ps(a.ws, b.wi)), T(_mm_permutevar_pd(a.d, b.i)), T(_mm256_permute2x128_si256(a.wi, b.wi, 0x83));
  T(_mm256_blendv_epi8(a.wi, b.wi, c.wi)), T(_mm256_blendv_pd(a.wd, b.wd, c.wd)), T(_mm_blendv_ps(a.s, b.s, c.s));
  T(_mm256_alignr_epi8(a.wi, b.wi, 5)), T(_mm256_movemask_epi8(a.wi)), T(_mm256_movemask_pd(a.wd));
  T(_mm256_testz_si256(a.wi, b.wi & 1)), T(_mm256_testc_pd(a.wd, b.wd)), T(_mm_testnzc_ps(a.s, b.s));
  __m256i kept = _mm256_add_epi8(a.wi, b.wi);
  _mm256_zeroupper(), T(kept);
}

static void memory(void) {
  T(_mm256_maskload_epi32(a.words, b.wi)), T(_mm_maskload_pd(a.doubles, b.i)), T(_mm256_lddqu_si256(&a.wi));
  _mm256_maskstore_ps(c.floats, a.wi, b.ws), _mm_maskstore_epi64((long long *)c.quads, b.i, a.i), T(c);
  __m256i words = b.wi & _mm256_set1_epi32(7), far = _mm256_srai_epi32(~c.wi, 31) << 20;
  T(_mm256_i32gather_epi32(a.words, words, 4)), T(_mm256_i64gather_ps(a.floats, b.wi & 7, 2));
  T(_mm_i64gather_epi32(a.words, b.i & 15, 1)), T(_mm_i32gather_pd(a.doubles, b.i & _mm_set1_epi32(3), 8));
  T(_mm256_mask_i32gather_epi32(b.wi, a.words, words | (far & _mm256_srai_epi32(~c.wi, 31)), c.wi, 4));
}

static void bits(void) {
  T(_pdep_u32(a.words[0], b.words[0])), T(_pdep_u64(a.quads[0], b.quads[0])), T(_bzhi_u32(a.words[0], b.bytes[0] % 40));
  T(_pext_u32(a.words[0], b.words[0])), T(_pext_u64(a.quads[0], b.quads[0])), T(_bzhi_u64(a.quads[0], b.bytes[0] % 80));
  T(_bextr_u32(a.words[0], b.bytes[0] % 40, b.bytes[1] % 40)), T(_bextr_u64(a.quads[0], 9, b.bytes[0] % 70));
}

// The ninth goes on the stack.
__attribute__((noinline)) __m256 weigh(__m256 p, __m256 q, __m256 r, __m256 s, __m256 t, __m256 u, __m256 v, __m256 w,
                                       __m256 x) {
  return p + 2 * q + 3 * r + 4 * s + 5 * t + 6 * u + 7 * v + 8 * w + 9 * x;
}

// These are exact, so fusing them changes nothing.
static void contracted(void) {
#pragma clang fp contract(fast)
  T(fa.ws * fb.ws + fa.ws + 1), T(da.wd - db.wd * db.wd), T(da.d * db.d - db.d + 1);
  T(fa.floats[0] - fa.floats[1] * fb.floats[0] + 1), T(da.doubles[0] * db.doubles[1] - db.doubles[0] + 1);
}

static void calls(void) {
  __m256 p = fa.ws, q = fb.ws, sum = p + q;
  T(weigh(p, q, sum, p, q, p, q, p, sum)), T(sum);
}

int main(void) { RUN(floats), RUN(integers), RUN(moves), RUN(memory), RUN(bits), RUN(contracted), RUN(calls); }
