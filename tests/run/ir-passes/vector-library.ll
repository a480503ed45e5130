; Each lane gets its own result, whether the vector is shorter than a register, fills one, or takes several.
; FLAGS: -vector-library=LIBMVEC
; OUT: 0.841 0.909
; OUT: 0.841 0.909 0.141 -0.757
; OUT: 0.841 0.909 0.141 -0.757 -0.959 -0.279 0.657 0.989 0.412 -0.544 -1.000
; OUT: 8.000 81.000 2.000

define void @sines2(ptr %place) {
  %x = load <2 x float>, ptr %place, align 4
  %result = call <2 x float> @llvm.sin.v2f32(<2 x float> %x)
  store <2 x float> %result, ptr %place, align 4
  ret void
}

define void @sines4(ptr %place) {
  %x = load <4 x float>, ptr %place, align 4
  %result = call <4 x float> @llvm.sin.v4f32(<4 x float> %x)
  store <4 x float> %result, ptr %place, align 4
  ret void
}

define void @sines11(ptr %place) {
  %x = load <11 x float>, ptr %place, align 4
  %result = call <11 x float> @llvm.sin.v11f32(<11 x float> %x)
  store <11 x float> %result, ptr %place, align 4
  ret void
}

define void @powers(ptr %place) {
  %x = load <3 x double>, ptr %place, align 8
  %result = call <3 x double> @llvm.pow.v3f64(<3 x double> %x, <3 x double> <double 3.0, double 4.0, double 0.5>)
  store <3 x double> %result, ptr %place, align 8
  ret void
}
