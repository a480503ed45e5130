; RUN: -passes=instcombine

; CHECK-LABEL: @exact(
; CHECK-NEXT: fmul double %x, 2.500000e-01
; CHECK-NEXT: fdiv double {{.*}}, 3.000000e+00
; CHECK-NEXT: fadd double {{.*}}, 0.000000e+00
; CHECK-NEXT: ret
define double @exact(double %x) {
  %quarter = fdiv double %x, 4.0
  %third = fdiv double %quarter, 3.0
  %signless = fadd double %third, 0.0
  %same = fsub double %signless, 0.0
  ret double %same
}

; CHECK-LABEL: @narrows(
; CHECK-NEXT: fmul float %x, 5.000000e-01
; CHECK-NEXT: ret
define float @narrows(float %x) {
  %wide = fpext float %x to double
  %half = fmul double %wide, 0.5
  %result = fptrunc double %half to float
  ret float %result
}

; CHECK-LABEL: @needs_the_digits(
; CHECK: fmul double
define float @needs_the_digits(float %x) {
  %wide = fpext float %x to double
  %tenth = fmul double %wide, 0.1
  %result = fptrunc double %tenth to float
  ret float %result
}

; CHECK-LABEL: @splat(
; CHECK-NEXT: insertelement <2 x float> poison, float %x, i64 0
; CHECK-NEXT: shufflevector {{.*}} zeroinitializer
define <2 x float> @splat(float %x) {
  %first = insertelement <2 x float> undef, float %x, i32 0
  %both = insertelement <2 x float> %first, float %x, i32 1
  ret <2 x float> %both
}

; CHECK-LABEL: @lanes(
; CHECK-NEXT: shufflevector <2 x float> %y, <2 x float> %x, <2 x i32> <i32 1, i32 2>
; CHECK-NEXT: ret
define <2 x float> @lanes(<2 x float> %x, <2 x float> %y) {
  %high = extractelement <2 x float> %y, i32 1
  %low = extractelement <2 x float> %x, i32 0
  %first = insertelement <2 x float> poison, float %high, i32 0
  %both = insertelement <2 x float> %first, float %low, i32 1
  ret <2 x float> %both
}

; CHECK-LABEL: @one_lane(
; CHECK-NEXT: extractelement <2 x float> %x, i64 1
; CHECK-NEXT: fmul float {{.*}}, 5.000000e+00
define float @one_lane(<2 x float> %x) {
  %product = fmul <2 x float> %x, <float 3.0, float 5.0>
  %lane = extractelement <2 x float> %product, i32 1
  ret float %lane
}

; CHECK-LABEL: @other_argument(
; CHECK-NEXT: call double @llvm.fabs.f64(double %x)
define double @other_argument(double %x) {
  %opposite = fneg double %x
  %magnitude = call double @llvm.fabs.f64(double nofpclass(ninf) %opposite)
  ret double %magnitude
}

; CHECK-LABEL: @least_of_infinity(
; CHECK-NEXT: call nnan nsz float @llvm.minnum.f32(
define float @least_of_infinity(float %x, float %y) {
  %is_less = fcmp nnan olt float %x, %y
  %least = select nnan ninf nsz i1 %is_less, float %x, float %y
  ret float %least
}

; CHECK-LABEL: @denormal(
; CHECK-NEXT: ret i1 false
define i1 @denormal() {
  %is_zero = fcmp oeq float 0x36A0000000000000, 0.0
  ret i1 %is_zero
}

; CHECK-LABEL: @flushed(
; CHECK-NEXT: fcmp oeq float
define i1 @flushed() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %is_zero = fcmp oeq float 0x36A0000000000000, 0.0
  ret i1 %is_zero
}

; CHECK-LABEL: @flushed_if_narrow(
; CHECK: fcmp oeq double
define i1 @flushed_if_narrow(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %wide = fpext float %x to double
  %is_tiny = fcmp oeq double %wide, 0x36A0000000000000
  ret i1 %is_tiny
}
