; RUN: -vector-library=LIBMVEC
; CHECK-LABEL: one_register:
; CHECK: _ZGVbN2vv_pow
; CHECK-LABEL: two_registers:
; CHECK: _ZGVbN4v_sinf
; CHECK: _ZGVbN4v_sinf
; CHECK-LABEL: left_alone:
; CHECK-NOT: _ZGV

; RUN: -vector-library=LIBMVEC -mattr=+avx2
; CHECK-LABEL: one_register:
; CHECK: _ZGVbN2vv_pow
; CHECK-LABEL: two_registers:
; CHECK-NOT: vzeroupper
; CHECK: _ZGVdN8v_sinf
; CHECK-NOT: _ZGV

; RUN: -vector-library=LIBMVEC -mtriple=aarch64
; CHECK: _ZGVnN2vv_pow
; CHECK: _ZGVnN4v_sinf
; CHECK-LABEL: left_alone:
; CHECK-NOT: _ZGV

; RUN: -O3
; CHECK-NOT: _ZGV

define <2 x double> @one_register(<2 x double> %x, <2 x double> %y) {
  %result = call <2 x double> @llvm.pow.v2f64(<2 x double> %x, <2 x double> %y)
  ret <2 x double> %result
}

define void @two_registers(ptr %place) {
  %x = load <8 x float>, ptr %place
  %result = call <8 x float> @llvm.sin.v8f32(<8 x float> %x)
  store <8 x float> %result, ptr %place
  ret void
}

define float @left_alone(float %x, <4 x half> %small, ptr %place) {
  %halves = call <4 x half> @llvm.sin.v4f16(<4 x half> %small)
  store <4 x half> %halves, ptr %place
  %result = call float @llvm.sin.f32(float %x)
  ret float %result
}
