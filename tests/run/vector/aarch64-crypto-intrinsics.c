// TARGET: aarch64
// CFLAGS: -march=armv8.2-a+crypto+sha3+dotprod
// OUT: cryptography 7d099ca8
// OUT: checksums 619c12d5
// OUT: products a291d664
#include <arm_acle.h>

#include "inputs/neon.h"

static void cryptography(void) {
  TWO(vaese, q, u8), TWO(vaesd, q, u8), ONE(vaesmc, q, u8), ONE(vaesimc, q, u8);
  T(vmull_p64(a.quads[0], b.quads[0])), T(vmull_high_p64(A(q, p64), B(q, p64)));
  T(vsha1cq_u32(A(q, u32), c.words[0], B(q, u32))), T(vsha1pq_u32(A(q, u32), vsha1h_u32(c.words[1]), B(q, u32)));
  T(vsha1mq_u32(A(q, u32), vgetq_lane_u32(C(q, u32), 2), B(q, u32))), THREE(vsha1su0, q, u32), TWO(vsha1su1, q, u32);
  THREE(vsha256h, q, u32), THREE(vsha256h2, q, u32), TWO(vsha256su0, q, u32), THREE(vsha256su1, q, u32);
  THREE(vsha512h, q, u64), THREE(vsha512h2, q, u64), TWO(vsha512su0, q, u64), THREE(vsha512su1, q, u64);
  THREE(veor3, q, u8), THREE(vbcax, q, s32), TWO(vrax1, q, u64), T(vxarq_u64(A(q, u64), B(q, u64), 11));
}

static void checksums(void) {
  unsigned sum = a.words[0];
  unsigned long long data = b.quads[0];
  T(__crc32b(sum, data)), T(__crc32h(sum, data)), T(__crc32w(sum, data)), T(__crc32d(sum, data));
  T(__crc32cb(sum, data)), T(__crc32ch(sum, data)), T(__crc32cw(sum, data)), T(__crc32cd(sum, data));
}

static void products(void) {
  T(vdotq_u32(C(q, u32), A(q, u8), B(q, u8))), T(vdot_lane_s32(C(, s32), A(, s8), B(, s8), 1));
  THREE(vqrdmlah, q, s16), THREE(vqrdmlsh, , s32);
}

int main(void) { RUN(cryptography), RUN(checksums), RUN(products); }
