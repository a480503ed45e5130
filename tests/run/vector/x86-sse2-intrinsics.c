// TARGET: x86_64
// OUT: floats eda691c8
// OUT: estimates 7ded91b5
// OUT: conversions 1aac5a03
// OUT: integers 160e3127
// OUT: shifts b49bbebd
// OUT: machine b3d4dfda
#include "inputs/intrinsics.h"

static void floats(void) {
  T(_mm_min_ps(fa.s, fb.s)), T(_mm_max_ps(fa.s, fb.s)), T(_mm_min_ss(fa.s, fb.s)), T(_mm_max_ss(fa.s, fb.s));
  T(_mm_min_pd(da.d, db.d)), T(_mm_max_pd(da.d, db.d)), T(_mm_min_sd(da.d, db.d)), T(_mm_max_sd(da.d, db.d));
  T(_mm_cmplt_ps(fa.s, fb.s)), T(_mm_cmpneq_ss(fa.s, fb.s)), T(_mm_cmpge_pd(da.d, db.d)), T(_mm_cmple_sd(da.d, db.d));
  T(_mm_comieq_ss(a.s, b.s)), T(_mm_comilt_ss(a.s, b.s)), T(_mm_ucomige_ss(a.s, b.s)), T(_mm_ucomineq_sd(a.d, b.d));
  T(_mm_comile_sd(da.d, db.d)), T(_mm_comigt_sd(da.d, db.d)), T(_mm_add_ss(fa.s, fb.s)), T(_mm_mul_sd(da.d, db.d));
}

// Processors differ in the last bits of these.
static void estimates(void) {
  __m128 x = _mm_add_ps(_mm_mul_ps(fa.s, fa.s), _mm_set1_ps(1)), root = _mm_sqrt_ps(x);
  T(_mm_cvtps_epi32(_mm_rcp_ps(x) * x * 100)), T(_mm_cvtps_epi32(_mm_rsqrt_ps(x) * root * 100));
  T(_mm_cvtps_epi32(_mm_mul_ss(_mm_rcp_ss(x), x))), T(_mm_cvtps_epi32(_mm_mul_ss(_mm_rsqrt_ss(x), root)));
}

static void conversions(void) {
  T(_mm_cvtss_si32(fa.s)), T(_mm_cvtss_si64(fa.s)), T(_mm_cvttss_si32(a.s)), T(_mm_cvttss_si64(a.s));
  T(_mm_cvtsd_si32(da.d)), T(_mm_cvtsd_si64(da.d)), T(_mm_cvttsd_si32(a.d)), T(_mm_cvttsd_si64(a.d));
  T(_mm_cvtps_epi32(fa.s)), T(_mm_cvttps_epi32(a.s)), T(_mm_cvtpd_epi32(da.d)), T(_mm_cvttpd_epi32(da.d));
  T(_mm_cvtpd_ps(da.d)), T(_mm_cvtsd_ss(fa.s, da.d)), T(_mm_cvtps_pd(fa.s)), T(_mm_cvtepi32_pd(a.i));
  T(_mm_movemask_ps(a.s)), T(_mm_movemask_pd(a.d)), T(_mm_movemask_epi8(a.i));
}

static void integers(void) {
  T(_mm_mulhi_epi16(a.i, b.i)), T(_mm_mulhi_epu16(a.i, b.i)), T(_mm_madd_epi16(a.i, b.i)), T(_mm_mul_epu32(a.i, b.i));
  T(_mm_avg_epu8(a.i, b.i)), T(_mm_avg_epu16(a.i, b.i)), T(_mm_sad_epu8(a.i, b.i));
  T(_mm_packs_epi16(a.i, b.i)), T(_mm_packs_epi32(a.i, b.i)), T(_mm_packus_epi16(a.i, b.i));
}

static void shifts(void) {
  int n = c.bytes[0] % 70;
  __m128i count = _mm_or_si128(_mm_and_si128(c.i, _mm_set_epi32(-1, -1, 0, 63)), _mm_set_epi32(1, 0, 0, 0));
  T(_mm_sll_epi16(a.i, count)), T(_mm_sll_epi32(a.i, count)), T(_mm_sll_epi64(a.i, count)), T(_mm_sra_epi16(a.i, count));
  T(_mm_srl_epi16(a.i, count)), T(_mm_srl_epi32(a.i, count)), T(_mm_srl_epi64(a.i, count)), T(_mm_sra_epi32(a.i, count));
  T(_mm_slli_epi16(a.i, n)), T(_mm_slli_epi32(a.i, n)), T(_mm_slli_epi64(a.i, n)), T(_mm_srai_epi16(a.i, n));
  T(_mm_srli_epi16(a.i, n)), T(_mm_srli_epi32(a.i, n)), T(_mm_srli_epi64(a.i, n)), T(_mm_srai_epi32(a.i, n));
  T(_mm_slli_epi32(a.i, 257)), T(_mm_srai_epi16(a.i, -1)), T(_mm_slli_si128(a.i, 3)), T(_mm_srli_si128(a.i, 9));
}

static void machine(void) {
  _mm_maskmoveu_si128(a.i, b.i, (char *)c.bytes + 1), _mm_stream_si128(&a.i, b.i);
  _mm_sfence(), _mm_lfence(), _mm_mfence(), _mm_pause(), _mm_clflush(&c);
  T(a), T(c);
  unsigned control = _mm_getcsr();
  _mm_setcsr(control | _MM_ROUND_TOWARD_ZERO), T(_mm_getcsr() & _MM_ROUND_MASK), _mm_setcsr(control);
  unsigned long long sum, before = __rdtsc();
  unsigned difference;
  T(_addcarry_u64(_addcarry_u64(0, a.quads[0], b.quads[0], &sum), a.quads[1], b.quads[1], &sum)), T(sum);
  T(_subborrow_u32(c.bytes[0], a.words[0], b.words[0], &difference)), T(difference), T(before >> 32 != 0);
}

int main(void) { RUN(floats), RUN(estimates), RUN(conversions), RUN(integers), RUN(shifts), RUN(machine); }
