; The name of an undeclared intrinsic that returns a structure spells out members or operands.
; RUN: -passes=verify
; CHECK: @llvm.frexp.f64.i32(double %x)
; CHECK: @llvm.frexp.v2f32.v2i32(<2 x float> %pair)
; CHECK: @llvm.sincos.f64(double %x)
; CHECK: @llvm.sincospi.v2f32(<2 x float> %pair)
; CHECK: @llvm.modf.f64(double %x)
; CHECK: @llvm.vector.deinterleave2.v4i32(<4 x i32> %lanes)
define void @f(double %x, <2 x float> %pair, <4 x i32> %lanes) {
  call { double, i32 } @llvm.frexp(double %x)
  call { <2 x float>, <2 x i32> } @llvm.frexp(<2 x float> %pair)
  call { double, double } @llvm.sincos(double %x)
  call { <2 x float>, <2 x float> } @llvm.sincospi(<2 x float> %pair)
  call { double, double } @llvm.modf(double %x)
  call { <2 x i32>, <2 x i32> } @llvm.vector.deinterleave2(<4 x i32> %lanes)
  ret void
}
