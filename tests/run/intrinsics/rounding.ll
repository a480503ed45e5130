; The helper checks the results.
; OUT: 0 wrong
define void @narrow(double %x, ptr %out) {
  %nearest = call float @llvm.fptrunc.round.f32.f64(double %x, metadata !"round.tonearest")
  %zero = call float @llvm.fptrunc.round.f32.f64(double %x, metadata !"round.towardzero")
  %up = call float @llvm.fptrunc.round.f32.f64(double %x, metadata !"round.upward")
  %away = call float @llvm.fptrunc.round.f32.f64(double %x, metadata !"round.tonearestaway")
  %pair = insertelement <2 x double> zeroinitializer, double %x, i32 1
  %both = call <2 x float> @llvm.fptrunc.round.v2f32.v2f64(<2 x double> %pair, metadata !"round.downward")
  %down = extractelement <2 x float> %both, i32 1
  %a = insertvalue [5 x float] poison, float %nearest, 0
  %b = insertvalue [5 x float] %a, float %zero, 1
  %c = insertvalue [5 x float] %b, float %up, 2
  %d = insertvalue [5 x float] %c, float %down, 3
  %e = insertvalue [5 x float] %d, float %away, 4
  store [5 x float] %e, ptr %out
  ret void
}

define void @turn(double %x, ptr %out) {
  %results = call {double, double} @llvm.sincospi.f64(double %x)
  store {double, double} %results, ptr %out
  ret void
}

define void @turn_floats(ptr %in, ptr %out) {
  %x = load <2 x float>, ptr %in, align 4
  %results = call {<2 x float>, <2 x float>} @llvm.sincospi.v2f32(<2 x float> %x)
  store {<2 x float>, <2 x float>} %results, ptr %out, align 4
  ret void
}
