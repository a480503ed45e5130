; The library takes an int, and no int stands for a larger exponent: -1 to the 2^32 is 1, but to the greatest int it is -1.
; RUN: -O2
; EXIT: 1
; CHECK: 'llvm.powi' with an exponent of more than 32 bits is not supported
define double @power(double %base, i64 %exponent) {
  %result = call double @llvm.powi.f64.i64(double %base, i64 %exponent)
  ret double %result
}
