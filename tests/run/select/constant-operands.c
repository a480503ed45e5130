// Multiplying and dividing by a constant gives what the instruction gives for the same number in a variable.
// OUT: 0 wrong
#include <stdint.h>
#include <stdio.h>

static const uint64_t samples[] = {0, 1, 2, 6, 7, 100, 127, 128, 255, 256, 32767, 32768, 65535, 0x7fffffff, 0x80000000,
    0xfffffff9, 0xffffffff, 0x100000000, 0x123456789abcdef, INT64_MAX, 1ull << 63, -1000003, -8, -7, -1};
static int wrong;

#define CHECK(T, constant) { \
    volatile T variable = (T)(constant); \
    if ((T)(constant) != 0 && (T)(constant) != (T)-1) { \
        wrong += (T)(x / (T)(constant)) != (T)(x / variable); \
        wrong += (T)(y % (T)(constant)) != (T)(y % variable); \
    } \
    wrong += (T)((uint64_t)x * (uint64_t)(constant)) != (T)((uint64_t)x * (uint64_t)variable); \
}

#define CHECKER(T) __attribute__((noinline)) void check_##T(T x, T y) { \
    CHECK(T, 2) CHECK(T, 3) CHECK(T, 7) CHECK(T, 10) CHECK(T, 11) CHECK(T, 14) CHECK(T, 24) CHECK(T, 45) CHECK(T, 64) \
    CHECK(T, 73) CHECK(T, 129) CHECK(T, 641) CHECK(T, 1000000007) CHECK(T, 0x80000001) CHECK(T, 1ull << 63) \
    CHECK(T, -2) CHECK(T, -7) CHECK(T, -16) CHECK(T, 0x7fffffffffffffe7) \
}
CHECKER(int8_t) CHECKER(uint8_t) CHECKER(int16_t) CHECKER(uint16_t)
CHECKER(int32_t) CHECKER(uint32_t) CHECKER(int64_t) CHECKER(uint64_t)

int main(void) {
    for (unsigned index = 0; index < sizeof samples / sizeof *samples; index++) {
        uint64_t x = samples[index];
        check_int8_t(x, x), check_uint8_t(x, x), check_int16_t(x, x), check_uint16_t(x, x);
        check_int32_t(x, x), check_uint32_t(x, x), check_int64_t(x, x), check_uint64_t(x, x);
    }
    printf("%d wrong\n", wrong);
}
