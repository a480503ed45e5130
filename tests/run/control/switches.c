// Tables, bit tests and trees, each against a search through the same cases, at and around every case.
// OUT: 0 wrong
#include <limits.h>
#include <stdio.h>

#define DENSE(X) X(-3, 1) X(-2, 2) X(-1, 3) X(0, 4) X(1, 5) X(3, 6) X(4, 1) X(7, 2)
#define BITS(X) X(9, 1) X(10, 1) X(13, 1) X(32, 1) X(40, 2) X(45, 2) X(59, 2) X(63, 1)
#define CLUSTERS(X) DENSE(X) X(100, 3) X(101, 4) X(102, 5) X(103, 6) X(105, 1) X(120, 2) X(-128, 3) X(127, 4)
#define SPARSE(X) CLUSTERS(X) X(INT_MIN, 5) X(INT_MAX, 6) X(INT_MAX - 1, 1) X(1000, 2) X(-70000, 3) X(1 << 20, 4)
#define HUGE(X) SPARSE(X) X(LONG_MIN, 1) X(LONG_MAX, 2) X(1L << 32, 3) X((1L << 32) + 1, 4) X((1L << 32) + 2, 5) X((1L << 32) + 4, 6)

static volatile int outcomes[7];
static int wrong;

#define CASE(value, outcome) case value: goto to##outcome;
#define ROW(value, outcome) {value, outcome},
#define TEST(name, type, CASES) \
  __attribute__((noinline)) int name(type value) { \
    switch (value) { CASES(CASE) } \
    return 0; \
  to1: outcomes[1]++; return 1; \
  to2: outcomes[2] += 2; return 2; \
  to3: outcomes[3] *= 3; return 3; \
  to4: outcomes[4] ^= 4; return 4; \
  to5: outcomes[5] |= 5; return 5; \
  to6: outcomes[6] &= 6; return 6; \
  } \
  static void test_##name(void) { \
    static const volatile struct { type value; int outcome; } rows[] = {CASES(ROW)}; \
    enum { COUNT = sizeof rows / sizeof *rows }; \
    for (int probe = 0; probe < 131 * COUNT; probe++) { \
      type value = (unsigned long)rows[probe % COUNT].value + probe / COUNT - 65; \
      int expected = 0; \
      for (int row = 0; row < COUNT; row++) expected += rows[row].value == value ? rows[row].outcome : 0; \
      wrong += name(value) != expected; \
    } \
  }

TEST(dense, int, DENSE)
TEST(bits, unsigned char, BITS)
TEST(clusters, signed char, CLUSTERS)
TEST(sparse, int, SPARSE)
TEST(huge, long, HUGE)
TEST(wide, __int128, HUGE)

int main(void) {
  test_dense(), test_bits(), test_clusters(), test_sparse(), test_huge(), test_wide();
  printf("%d wrong\n", wrong);
}
