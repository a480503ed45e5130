// Repeats a test for the types of arm_neon.h. A test gets `q` for full registers, a sign, a width and twice that.
#include <arm_neon.h>

#include "intrinsics.h"

#define LOAD(from, q, t) vld1##q##_##t((const void *)from.bytes)
#define A(q, t) LOAD(a, q, t)
#define B(q, t) LOAD(b, q, t)
#define C(q, t) LOAD(c, q, t)

#define SIZES(test, s, n, w) test(, s, n, w), test(q, s, n, w)
#define NARROW_SIGNED(test) SIZES(test, s, 8, 16), SIZES(test, s, 16, 32), SIZES(test, s, 32, 64)
#define NARROW(test) NARROW_SIGNED(test), SIZES(test, u, 8, 16), SIZES(test, u, 16, 32), SIZES(test, u, 32, 64)
#define SIGNED(test) NARROW_SIGNED(test), SIZES(test, s, 64, 128)
#define INTEGERS(test) NARROW(test), SIZES(test, s, 64, 128), SIZES(test, u, 64, 128)

#define ONE(name, q, t) T(name##q##_##t(A(q, t)))
#define TWO(name, q, t) T(name##q##_##t(A(q, t), B(q, t)))
#define THREE(name, q, t) T(name##q##_##t(A(q, t), B(q, t), C(q, t)))
