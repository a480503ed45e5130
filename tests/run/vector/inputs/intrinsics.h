// Runs each intrinsic on many inputs, and prints a hash of what a group of them gives.
#ifdef __x86_64__
#include <immintrin.h>
#endif
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef union {
#ifdef __x86_64__
  __m128i i;
  __m128 s;
  __m128d d;
#endif
#ifdef __AVX__
  __m256i wi;
  __m256 ws;
  __m256d wd;
#endif
  unsigned char bytes[32];
  int words[8];
  unsigned long long quads[4];
  float floats[8];
  double doubles[4];
} Vector;

// Integers, floats and doubles.
static Vector a, b, c, fa, fb, da, db;
static uint64_t state = 1, hash;

static uint32_t next(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 33;
}

// Odd rounds have few different values, so that lanes are often equal, zero or extreme.
__attribute__((noinline)) static void refill(int round) {
  static const unsigned char edges[4] = {0, 0x7f, 0x80, 0xff};
  Vector *integers[] = {&a, &b, &c};
  for (int i = 0; i < 96; i++) integers[i / 32]->bytes[i % 32] = round % 2 ? edges[next() % 4] : next();
  int range = round % 2 ? 5 : 4001;
  for (int i = 0; i < 16; i++) (i < 8 ? &fa : &fb)->floats[i % 8] = ((int)(next() % range) - range / 2) / 4.0f;
  for (int i = 0; i < 8; i++) (i < 4 ? &da : &db)->doubles[i % 4] = ((int)(next() % range) - range / 2) / 4.0;
}

__attribute__((noinline)) static void note(const void *result, size_t size) {
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const unsigned char *)result)[i]) * 0x100000001b3u;
}

#define T(expression) ({ __typeof__(expression) result = (expression); note(&result, sizeof result); })

#define RUN(group) ({ \
  state = hash = 1; \
  for (int round = 0; round < 64; round++) refill(round), group(); \
  printf(#group " %08x\n", (unsigned)(hash >> 32)); \
})
