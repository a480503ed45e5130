// Operations stay between the calls that change the rounding mode or look at the exceptions.
// CFLAGS: -ffp-model=strict
// OUT: -0x1.5555555555555p-2 0x1p+64 1 0x1.5555555555556p-2 -0x1.555554p-2 1 2
// OUT: -0x1.5555555555556p-2 0x1.fffffffffffffp+63 0 0x1.5555555555555p-2 -0x1.555556p-2 0 3
// OUT: -0x1.5555555555555p-2 0x1.fffffffffffffp+63 0 0x1.5555555555555p-2 -0x1.555554p-2 0 0
// OUT: -0x1.5555555555555p-2 0x1p+64 0 0x1.5555555555555p-2 -0x1.555556p-2 0 1
// OUT: 1 / zero: division
// OUT: huge * huge * 1e300: overflow inexact
// OUT: nan == zero:
// OUT: nan < zero: invalid
// OUT: huge < zero:
// OUT: (unsigned long)huge:
// OUT: (unsigned long)(zero + 1):
// OUT: (int)huge: invalid
// OUT: pair / pair:
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#define SEPARATE __attribute__((noinline))
typedef float floats __attribute__((vector_size(8)));

SEPARATE void rounding(double one, double three, unsigned long odd, long double extended) {
  static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
  for (int index = 0; index < 4; index++) {
    fesetround(modes[index]);
    double third = -one / three, converted = odd, whole = rint(one / three), literal = 1.0 / 3.0;
    float narrow = third;
    int is_above = extended / 3 * 3 > extended, stated = __builtin_flt_rounds();
    fesetround(FE_TONEAREST);
    printf("%a %a %g %a %a %d %d\n", third, converted, whole, literal, narrow, is_above, stated);
  }
}

static void report(const char *name) {
  int raised = fetestexcept(FE_ALL_EXCEPT);
  printf("%s:%s%s%s%s\n", name, raised & FE_INVALID ? " invalid" : "", raised & FE_DIVBYZERO ? " division" : "",
         raised & FE_OVERFLOW ? " overflow" : "", raised & FE_INEXACT ? " inexact" : "");
  feclearexcept(FE_ALL_EXCEPT);
}

#define TRY(expression) ((void)(expression), report(#expression))

SEPARATE void exceptions(double zero, double huge, double nan, floats pair) {
  feclearexcept(FE_ALL_EXCEPT);
  TRY(1 / zero);
  TRY(huge * huge * 1e300);
  TRY(nan == zero);
  TRY(nan < zero);
  TRY(huge < zero);
  TRY((unsigned long)huge);
  TRY((unsigned long)(zero + 1));
  TRY((int)huge);
  TRY(pair / pair);
}

int main(void) {
  static volatile double one = 1, zero = 0;
  rounding(one, 3 * one, -(unsigned long)one, one);
  exceptions(zero, 0x1p63 * one, NAN + zero, (floats){one, 2});
}
