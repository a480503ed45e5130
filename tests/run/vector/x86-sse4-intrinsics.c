// TARGET: x86_64
// REQUIRES: cpu:sse4_2 cpu:aes cpu:pclmulqdq
// CFLAGS: -march=x86-64-v2 -maes -mpclmul
// OUT: sse3 956e4c42
// OUT: ssse3 db0e7f17
// OUT: sse41 d83a728f
// OUT: sse42 7c72132a
// OUT: cryptography fa64a264
#include "inputs/intrinsics.h"

static void sse3(void) {
  T(_mm_addsub_ps(fa.s, fb.s)), T(_mm_hadd_ps(fa.s, fb.s)), T(_mm_hsub_ps(fa.s, fb.s));
  T(_mm_addsub_pd(da.d, db.d)), T(_mm_hadd_pd(da.d, db.d)), T(_mm_hsub_pd(da.d, db.d));
  T(_mm_lddqu_si128((void *)(a.bytes + 3)));
}

static void ssse3(void) {
  T(_mm_hadd_epi16(a.i, b.i)), T(_mm_hadd_epi32(a.i, b.i)), T(_mm_hadds_epi16(a.i, b.i));
  T(_mm_hsub_epi16(a.i, b.i)), T(_mm_hsub_epi32(a.i, b.i)), T(_mm_hsubs_epi16(a.i, b.i));
  T(_mm_sign_epi8(a.i, b.i)), T(_mm_sign_epi16(a.i, b.i)), T(_mm_sign_epi32(a.i, b.i));
  T(_mm_maddubs_epi16(a.i, b.i)), T(_mm_mulhrs_epi16(a.i, b.i)), T(_mm_shuffle_epi8(a.i, b.i));
}

static void sse41(void) {
  T(_mm_round_ps(fa.s, 8)), T(_mm_floor_pd(da.d)), T(_mm_ceil_ss(fa.s, fb.s)), T(_mm_round_sd(da.d, db.d, 11));
  T(_mm_dp_ps(fa.s, fb.s, 0xb5)), T(_mm_dp_pd(da.d, db.d, 0x31)), T(_mm_insert_ps(fa.s, fb.s, 0x94));
  T(_mm_blendv_epi8(a.i, b.i, c.i)), T(_mm_blendv_ps(a.s, b.s, c.s)), T(_mm_blendv_pd(a.d, b.d, c.d));
  T(_mm_mpsadbw_epu8(a.i, b.i, 5)), T(_mm_minpos_epu16(a.i)), T(_mm_packus_epi32(a.i, b.i)), T(_mm_mul_epi32(a.i, b.i));
  __m128i few = _mm_and_si128(b.i, _mm_set_epi32(1, 0, 0, 1));
  T(_mm_testz_si128(a.i, few)), T(_mm_testc_si128(a.i, few)), T(_mm_testnzc_si128(a.i, few));
}

static void sse42(void) {
  int n = c.bytes[0] % 18, m = c.bytes[1] % 18;
  T(_mm_cmpistri(a.i, b.i, 0)), T(_mm_cmpistrm(a.i, b.i, 0x48)), T(_mm_cmpistra(a.i, b.i, 8)), T(_mm_cmpistrc(a.i, b.i, 0));
  T(_mm_cmpistro(a.i, b.i, 4)), T(_mm_cmpistrs(a.i, b.i, 0)), T(_mm_cmpistrz(a.i, b.i, 0));
  T(_mm_cmpestri(a.i, n, b.i, m, 4)), T(_mm_cmpestrm(a.i, n, b.i, m, 0)), T(_mm_cmpestrs(a.i, n, b.i, m, 0));
  T(_mm_crc32_u8(a.words[0], b.bytes[0])), T(_mm_crc32_u16(a.words[0], b.words[0]));
  T(_mm_crc32_u32(a.words[0], b.words[0])), T(_mm_crc32_u64(a.quads[0], b.quads[0]));
}

static void cryptography(void) {
  T(_mm_aesenc_si128(a.i, b.i)), T(_mm_aesenclast_si128(a.i, b.i)), T(_mm_aesimc_si128(a.i));
  T(_mm_aesdec_si128(a.i, b.i)), T(_mm_aesdeclast_si128(a.i, b.i)), T(_mm_aeskeygenassist_si128(a.i, 0x80));
  T(_mm_clmulepi64_si128(a.i, b.i, 0x10));
}

int main(void) { RUN(sse3), RUN(ssse3), RUN(sse41), RUN(sse42), RUN(cryptography); }
