// TARGET: x86_64
// REQUIRES: cpu:sha_ni cpu:rdrand cpu:rdseed
// CFLAGS: -msha -mrdrnd -mrdseed -mxsave
// OUT: sha d8cf9efb
// OUT: system_state 092ed71a
#include "inputs/intrinsics.h"

static void sha(void) {
  T(_mm_sha1rnds4_epu32(a.i, b.i, 2)), T(_mm_sha1nexte_epu32(a.i, b.i));
  T(_mm_sha1msg1_epu32(a.i, b.i)), T(_mm_sha1msg2_epu32(a.i, b.i)), T(_mm_sha256rnds2_epu32(a.i, b.i, c.i));
  T(_mm_sha256msg1_epu32(a.i, b.i)), T(_mm_sha256msg2_epu32(a.i, b.i));
}

static void system_state(void) {
  unsigned long long one, other;
  unsigned processor;
  while (!_rdrand64_step(&one)) {}
  while (!_rdseed64_step(&other)) {}
  T(one != other), T(_xgetbv(0) & 3), T(__builtin_ia32_rdtscp(&processor) >> 32 != 0);
}

int main(void) { RUN(sha), RUN(system_state); }
