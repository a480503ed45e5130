// Checks operations on vectors of many shapes against the same operations on their lanes, one at a time.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define VECTOR(T, N) T __attribute__((ext_vector_type(N)))
#define ROUNDS 40

static uint64_t state = 1;
static int checks, failures;

// Half of the bytes are those that carries and saturation turn on.
__attribute__((noinline)) static void fill(void *to, size_t size) {
  static const unsigned char edges[8] = {0, 0, 0, 1, 0x7f, 0x80, 0xff, 0xff};
  for (size_t i = 0; i < size; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    ((unsigned char *)to)[i] = state >> 63 ? edges[state >> 40 & 7] : state >> 48;
  }
}

__attribute__((noinline)) static void compare(const void *got, const void *wanted, size_t size, const char *what) {
  checks++;
  if (memcmp(got, wanted, size) != 0 && failures++ < 10) printf("wrong: %s\n", what);
}

// `on_vectors` is in terms of `a` and `b`; `on_lanes` in terms of their lanes `x` and `y`, which are number `i`.
#define CHECK_AS(R, T, N, on_vectors, on_lanes) \
  for (int round = 0; round < ROUNDS; round++) { \
    VECTOR(T, N) a, b; \
    fill(&a, sizeof a), fill(&b, sizeof b); \
    VECTOR(R, N) got = (VECTOR(R, N))(on_vectors); \
    R wanted[N]; \
    for (volatile int i = 0; i < N; i++) { \
      T x = a[i], y = b[i]; \
      wanted[i] = (on_lanes); \
    } \
    compare(&got, wanted, sizeof wanted, #T " x " #N ": " #on_vectors); \
  }

#define CHECK(T, N, on_vectors, on_lanes) CHECK_AS(T, T, N, on_vectors, on_lanes)
#define AS(R, N, vector) __builtin_convertvector(vector, VECTOR(R, N))
#define BITS(T) (T)(8 * sizeof(T))
#define CLAMP(x, least, greatest) ((x) < (least) ? (least) : (x) > (greatest) ? (greatest) : (x))
#define CLAMPED(T, N, a, least, greatest) \
  __builtin_elementwise_min(__builtin_elementwise_max(a, (VECTOR(T, N))(T)(least)), (VECTOR(T, N))(T)(greatest))

#define INTEGERS(T, U, N, least, greatest) \
  CHECK(U, N, a * b + a, (uint64_t)x * y + x) \
  CHECK(T, N, a / (T)7 ^ b % (T)-16, x / 7 ^ y % -16) \
  CHECK(U, N, a / (U)7 + b % (U)10, x / 7 + y % 10) \
  CHECK(U, N, a << b % BITS(U), (uint64_t)x << y % BITS(U)) \
  CHECK(T, N, a >> (b & (T)(BITS(T) - 1)), x >> (y & (BITS(T) - 1))) \
  CHECK(U, N, a >> (U)(b[0] & 7), x >> (b[0] & 7)) \
  CHECK(T, N, a >> (T)3, x >> 3) \
  CHECK(T, N, (a > b) & a | (a <= b) & ~b, x > y ? x : ~y) \
  CHECK(U, N, (a <= b) & (a != (U)0), -(x <= y && x != 0)) \
  CHECK(U, N, __builtin_elementwise_min(a, b), x < y ? x : y) \
  CHECK(T, N, __builtin_elementwise_add_sat(a, b), CLAMP((__int128)x + y, least, greatest)) \
  CHECK(U, N, __builtin_elementwise_sub_sat(a, b), x > y ? x - y : 0) \
  CHECK(U, N, __builtin_elementwise_popcount(a), __builtin_popcountll(x)) \
  CHECK_AS(int32_t, T, N, AS(int32_t, N, a), x) \
  CHECK_AS(uint64_t, U, N, AS(uint64_t, N, a), x) \
  CHECK_AS(uint8_t, U, N, AS(uint8_t, N, a), x) \
  CHECK_AS(float, U, N, AS(float, N, a), x) \
  CHECK_AS(double, T, N, AS(double, N, a), x)

__attribute__((noinline)) static void bytes(void) { INTEGERS(int8_t, uint8_t, 32, INT8_MIN, INT8_MAX) }
__attribute__((noinline)) static void shorts(void) { INTEGERS(int16_t, uint16_t, 8, INT16_MIN, INT16_MAX) }
__attribute__((noinline)) static void words(void) { INTEGERS(int32_t, uint32_t, 8, INT32_MIN, INT32_MAX) }
__attribute__((noinline)) static void uneven(void) { INTEGERS(int32_t, uint32_t, 3, INT32_MIN, INT32_MAX) }
__attribute__((noinline)) static void quads(void) { INTEGERS(int64_t, uint64_t, 4, INT64_MIN, INT64_MAX) }

// Narrow lanes that are computed in wide ones.
__attribute__((noinline)) static void promoted(void) {
  CHECK(uint8_t, 16, AS(uint8_t, 16, (AS(int, 16, a) + AS(int, 16, b) + 1) >> 1), (x + y + 1) >> 1)
  CHECK(uint8_t, 6, AS(uint8_t, 6, (AS(int, 6, a) + AS(int, 6, b) + 1) >> 1), (x + y + 1) >> 1)
  CHECK(uint16_t, 32, AS(uint16_t, 32, (AS(int, 32, a) + AS(int, 32, b) + 1) >> 1), (x + y + 1) >> 1)
  CHECK(int16_t, 16, AS(int16_t, 16, AS(int, 16, a) * AS(int, 16, b) >> 16), x * y >> 16)
  CHECK(uint16_t, 4, AS(uint16_t, 4, AS(unsigned, 4, a) * 40000 >> 16), x * 40000u >> 16)
  CHECK_AS(int, int16_t, 8, AS(int, 8, a) * AS(int, 8, b), x * y)
  CHECK_AS(unsigned, uint16_t, 8, AS(unsigned, 8, a) * AS(unsigned, 8, b), (unsigned)x * y)
  CHECK_AS(int64_t, int, 4, AS(int64_t, 4, a) * AS(int64_t, 4, b), (int64_t)x * y)
  CHECK_AS(uint8_t, int, 16, AS(uint8_t, 16, CLAMPED(int, 16, a >> 22, 0, 255)), CLAMP(x >> 22, 0, 255))
  CHECK_AS(int16_t, int, 8, AS(int16_t, 8, CLAMPED(int, 8, a >> 15, -32768, 32767)), CLAMP(x >> 15, -32768, 32767))
  CHECK(uint16_t, 8, AS(uint16_t, 8, __builtin_elementwise_sub_sat(AS(unsigned, 8, a), (VECTOR(unsigned, 8))(b[0] * 2))),
        x > b[0] * 2 ? x - b[0] * 2 : 0)
}

__attribute__((noinline)) static void floats(void) {
  CHECK_AS(float, int16_t, 8, AS(float, 8, a) / 4 - AS(float, 8, b), x / 4.0f - y)
  CHECK_AS(double, int, 6, __builtin_elementwise_round(AS(double, 6, a) / 4), __builtin_round(x / 4.0))
  CHECK_AS(double, int, 4, AS(double, 4, AS(float, 4, a)), (float)x)
  CHECK_AS(float, int, 4, AS(float, 4, AS(double, 4, a) * 3), x * 3.0)
  CHECK(unsigned, 8, AS(unsigned, 8, AS(float, 8, a & ~255u)), x & ~255u)
  CHECK(int, 8, (VECTOR(float, 8))a < (VECTOR(float, 8))b, -(__builtin_bit_cast(float, x) < __builtin_bit_cast(float, y)))
}

#define LANES_4(f, i) f(i), f(i + 1), f(i + 2), f(i + 3)
#define LANES_8(f, i) LANES_4(f, i), LANES_4(f, i + 4)
#define LANES_16(f, i) LANES_8(f, i), LANES_8(f, i + 8)
#define LANES_32(f, i) LANES_16(f, i), LANES_16(f, i + 16)
#define SHUFFLE(T, N, f) \
  { \
    enum { n = N }; \
    CHECK(T, N, __builtin_shufflevector(a, b, LANES_##N(f, 0)), f(i) < N ? a[f(i) % N] : b[f(i) % N]) \
  }

#define REVERSED(i) (n - 1 - (i))
#define SPREAD(i) (n - 3)
#define INTERLEAVED(i) ((i) / 2 + (i) % 2 * n)
#define ALTERNATE(i) (2 * (i) + 1)
#define WINDOW(i) ((i) + 3)
#define BLENDED(i) ((i) + ((i) % 4 == 0) * n)
#define THIRDS(i) (3 * (i) % n)
#define SCATTERED(i) (((i) * (i) * 7 + (i) / 3 * 5 + 3) % (2 * n))
#define SHUFFLES(T, N) \
  SHUFFLE(T, N, REVERSED) SHUFFLE(T, N, SPREAD) SHUFFLE(T, N, INTERLEAVED) SHUFFLE(T, N, ALTERNATE) \
  SHUFFLE(T, N, WINDOW) SHUFFLE(T, N, BLENDED) SHUFFLE(T, N, THIRDS) SHUFFLE(T, N, SCATTERED) \
  CHECK(T, N, ({ __auto_type c = a; c[1] = b[N - 1], c[2] = 0; c; }), i == 1 ? b[N - 1] : i == 2 ? 0 : x)

__attribute__((noinline)) static void narrow_shuffles(void) { SHUFFLES(uint8_t, 16) SHUFFLES(uint16_t, 8) SHUFFLES(int, 4) }
__attribute__((noinline)) static void wide_shuffles(void) { SHUFFLES(uint8_t, 32) SHUFFLES(int, 8) SHUFFLES(int64_t, 4) }

// Quarters of a wide register that come from both halves of one input, and from another.
#define CROSSING(i) ((i) == 1 ? 5 : (i) == 3 ? 3 : 2 - (i))

int main(void) {
  bytes(), shorts(), words(), uneven(), quads(), promoted(), floats(), narrow_shuffles(), wide_shuffles();
  SHUFFLE(int64_t, 4, CROSSING)
  printf("%d checks, %d wrong\n", checks, failures);
}
