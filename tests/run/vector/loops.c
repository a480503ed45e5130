// Loops that a vectorizer turns into records, widenings, narrowings and reductions.
// OUT: split2 ce494eb3
// OUT: split3 b690e050
// OUT: split4 518da284
// OUT: join2 c03271bb
// OUT: join3 a060e87c
// OUT: join4 945cd472
// OUT: mixed_signs 72f5343b
// OUT: long_products 689ccd87
// OUT: rounded 377a3f33
// OUT: upper_halves 6b14a8cf
// OUT: clamped 85e6eaec
// OUT: limited cd4f06ab
// OUT: divided 32a2934c
// OUT: rotated d31da226
// OUT: converted 08a351bc
// OUT: chosen 0a6feb63
// OUT: distance 47d76ed3
// OUT: dot d3047dda
// OUT: sum 35a43fa2
// OUT: greatest 1f1aa072
// OUT: any f999ba22
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 131 };
static union {
  uint8_t u8[COUNT * 32];
  int8_t s8[COUNT];
  uint16_t u16[COUNT * 4];
  int16_t s16[COUNT * 4];
  uint32_t u32[COUNT * 4];
  int32_t s32[COUNT * 4];
  uint64_t u64[COUNT * 4];
  float f32[COUNT * 4];
  double f64[COUNT * 4];
} a, b, out;

#define CLAMP(value, least, most) ((value) < (least) ? (least) : (value) > (most) ? (most) : (value))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define LOOP(name, type, ...) \
  __attribute__((noinline)) static uint64_t name(int count, int k) { \
    type total = 0; \
    for (int i = 0; i < count; i++) __VA_ARGS__; \
    return total; \
  }
#define LOOPS(each) \
  each(split2, int, out.s16[i] = a.s16[2 * i] - a.s16[2 * i + 1]) \
  each(split3, int, out.u8[i] = (a.u8[3 * i] * 77 + a.u8[3 * i + 1] * 150 + a.u8[3 * i + 2] * 29) >> 8) \
  each(split4, int, out.u32[i] = a.u32[4 * i] ^ a.u32[4 * i + 3] >> k) \
  each(join2, int, out.u64[2 * i] = a.u32[i], out.u64[2 * i + 1] = b.u64[i] * a.u64[i]) \
  each(join3, int, out.u16[3 * i] = a.u16[i], out.u16[3 * i + 1] = a.u8[i] << 8, out.u16[3 * i + 2] = b.s8[i]) \
  each(join4, int, out.u8[4 * i] = a.u8[3 * i + 2], out.u8[4 * i + 1] = a.u8[3 * i + 1], out.u8[4 * i + 2] = a.u8[3 * i], \
       out.u8[4 * i + 3] = 255) \
  each(mixed_signs, int, out.s32[i] = a.u8[i] * b.s16[i] - a.u8[i] * -3000 + b.u16[i] * 3) \
  each(long_products, int, out.u64[i] += (int64_t)a.s32[i] * b.s32[i] - (uint64_t)a.u32[i] * 4000000000u) \
  each(rounded, int, out.u8[i] = (a.u8[i] * 3 + b.u8[i] + 2) >> 2) \
  each(upper_halves, int, out.u16[i] = (a.u32[i] + b.u32[i]) >> 16) \
  each(clamped, int, out.u8[i] = CLAMP(a.s32[i] >> 22, 0, 255), out.s16[COUNT + i] = CLAMP(b.s32[i] >> 15, -32768, 32767)) \
  each(limited, int, out.u8[i] = a.u16[i] >> 7 > 255 ? 255 : a.u16[i] >> 7) \
  each(divided, int, out.s16[i] = a.s16[i] / 7 + b.u16[i] % 10) \
  each(rotated, int, out.u32[i] = (a.u32[i] << 7 | a.u32[i] >> 25) + __builtin_popcount(b.u32[i])) \
  each(converted, int, out.f64[i] = a.u32[i] * 0.5 + b.s16[i], out.u32[2 * COUNT + i] = (double)b.u32[i] / k) \
  each(chosen, int, out.s16[i] = a.s8[i] >= b.s8[i] && a.u16[i] & 16 ? a.s16[i] : k) \
  each(distance, unsigned, total += abs(a.u8[i] - b.u8[i])) \
  each(dot, unsigned, total += a.s16[i] * b.s16[i]) \
  each(sum, uint64_t, total += a.u32[i]) \
  each(greatest, int8_t, total = MAX(total, (int8_t)(a.s8[i] - b.s8[i] / 2))) \
  each(any, int, total |= a.u16[i] == b.u16[i] + k)

LOOPS(LOOP)

int main(void) {
  uint64_t state = 1;
  for (int i = 0; i < COUNT * 4; i++) {
    a.u64[i] = state = state * 6364136223846793005u + 1442695040888963407u;
    b.u64[i] = (state ^ state >> 29) * 0xbf58476d1ce4e5b9u;
  }
  volatile int count = COUNT, three = 3;
#define RUN(name, ...) \
  state = name(count, three); \
  for (int i = 0; i < COUNT * 4; i++) state = (state ^ state >> 31 ^ out.u64[i]) * 0x100000001b3u, out.u64[i] = i; \
  printf(#name " %08x\n", (unsigned)(state >> 32));
  LOOPS(RUN)
}
