// Both compilers build this file, each under its own names, and each calls the other's functions.
// The includer defines OWN(name), OTHER(name), and perhaps CONVENTION with its kind of variadic list.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#ifndef CONVENTION
#define CONVENTION
#define LIST va_list
#define START va_start
#define HAS_WIDE_TYPES
#endif

typedef float floats __attribute__((vector_size(16)));
typedef struct { char bytes[3]; } odd;
typedef struct { double real; long count; } mixed;
typedef struct { float x, y, z; } triple;
typedef struct { long words[40]; } large;
typedef struct { _Alignas(32) long word; } aligned;

#define WIDE(high, low) ((__int128)(high) << 64 | (low))

// name, result type, parameters, arguments, what the callee checks, what it returns, what the caller checks of `r`
#define CASES(X) \
  X(narrow, signed char, (signed char a, unsigned char b, short c, _Bool d, long e, long f, signed char g, short h), \
    (-1, 200, -300, 1, 5, 6, -7, -8), a == -1 && b == 200 && c == -300 && d && e + f == 11 && g == -7 && h == -8, \
    -100, r == -100) \
  X(spilled, float, (double a, int b, float c, double d, double e, double f, double g, double h, double i, float j, double k), \
    (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11), a == 1 && b == 2 && c == 3 && d + e + f + g + h == 30 && i == 9 && j == 10 && k == 11, \
    0.25f, r == 0.25f) \
  X(small_structures, triple, (odd a, mixed b, triple c), ((odd){{1, 2, 3}}, (mixed){4, 5}, (triple){6, 7, 8}), \
    a.bytes[2] == 3 && b.real == 4 && b.count == 5 && c.x == 6 && c.z == 8, ((triple){9, 10, 11}), r.y == 10 && r.z == 11) \
  X(large_structures, large, (int a, large b, large c, int d), (1, (large){{[39] = 2}}, (large){{3}}, 4), \
    a == 1 && b.words[39] == 2 && c.words[0] == 3 && d == 4, ((large){{[17] = 5}}), r.words[17] == 5) \
  X(vectors, floats, (int a, floats b, int c, int d, floats e), (1, (floats){2, 3, 4, 5}, 6, 7, (floats){8, 9, 10, 11}), \
    a == 1 && b[3] == 5 && c + d == 13 && e[1] == 9, b + e, r[0] == 10 && r[3] == 16) \
  WIDE_CASES(X)

#ifdef HAS_WIDE_TYPES
#define WIDE_CASES(X) \
  X(wide, __int128, (long a, __int128 b, long c, long d, __int128 e, long f, long g, __int128 h), \
    (1, WIDE(2, 3), 4, 5, WIDE(6, 7), 8, 9, WIDE(10, 11)), \
    a + c + d == 10 && b == WIDE(2, 3) && e == WIDE(6, 7) && f == 8 && g == 9 && h == WIDE(10, 11), e, r == WIDE(6, 7)) \
  X(extended, _Complex long double, (int a, long double b, double c, long double d), (1, 0.1L, 2, 0.3L), \
    a == 1 && b == 0.1L && c == 2 && d == 0.3L, __builtin_complex(b, d), __real__ r == 0.1L && __imag__ r == 0.3L) \
  X(blocks, triple, (triple a, triple b, triple c, float d, triple e, long f, long g, long h, long i, long j, long k, long l, mixed m, long n), \
    ((triple){1, 2, 3}, (triple){4, 5, 6}, (triple){7, 8, 9}, 10, (triple){11, 12, 13}, 1, 2, 3, 4, 5, 6, 7, (mixed){8, 9}, 10), \
    a.x + b.z == 7 && c.x == 7 && c.z == 9 && d == 10 && e.y == 12 && l == 7 && m.real == 8 && m.count == 9 && n == 10, e, r.z == 13) \
  X(over_aligned, int, (large a, aligned b), ((large){{1}}, (aligned){2}), a.words[0] == 1 && b.word == 2, 3, r == 3)
#else
#define WIDE_CASES(X)
#endif

#define DEFINE(name, type, parameters, arguments, holds, result, is_right) \
  CONVENTION type OTHER(name) parameters; \
  CONVENTION type OWN(name) parameters { \
    if (!(holds)) puts(#name ": wrong arguments"); \
    return result; \
  }
CASES(DEFINE)

CONVENTION double OTHER(variadic)(const char *kinds, ...);
CONVENTION double OWN(variadic)(const char *kinds, ...) {
  LIST list;
  double total = 0;
  START(list, kinds);
  for (; *kinds; kinds++) {
    total *= 2;
    if (*kinds == 'i') total += va_arg(list, int);
    if (*kinds == 'd') total += va_arg(list, double);
#ifdef HAS_WIDE_TYPES
    if (*kinds == 'L') total += va_arg(list, long double);
    if (*kinds == 'm') total += va_arg(list, mixed).count;
    if (*kinds == 'v') total += va_arg(list, floats)[3];
#endif
  }
  return total;
}

#define CALL(name, type, parameters, arguments, holds, result, is_right) \
  { \
    type r = OTHER(name) arguments; \
    if (!(is_right)) puts(#name ": wrong result"); \
  }

void OWN(call_all)(void) {
  CASES(CALL)
  double total = OTHER(variadic)("didididididididdd", 1., 2, 3., 4, 5., 6, 7., 8, 9., 10, 11., 12, 13., 14, 15., 16., 17.);
#ifdef HAS_WIDE_TYPES
  if (OTHER(variadic)("LmvL", 1.L, (mixed){0, 2}, (floats){0, 0, 0, 3}, 4.L) != 26) puts("variadic: wrong result");
#endif
  printf("%.0f\n", total);
}
