; The intrinsics on floats, with operands that are not known when compiling.

@real = private constant [4 x i8] c"%g\0A\00"
@whole = private constant [5 x i8] c"%ld\0A\00"
declare i32 @printf(ptr, ...)

define void @print(double %value) {
  call i32 (ptr, ...) @printf(ptr @real, double %value)
  ret void
}

define void @print_whole(i64 %value) {
  call i32 (ptr, ...) @printf(ptr @whole, i64 %value)
  ret void
}

define void @all(double %x, double %y, double %nan, i32 %n) noinline {
  %sqrt = call double @llvm.sqrt(double %x)
  ; OUT: 0.5
  call void @print(double %sqrt)
  %sin = call double @llvm.sin(double %x)
  ; OUT: 0.247404
  call void @print(double %sin)
  %cos = call double @llvm.cos(double %x)
  ; OUT: 0.968912
  call void @print(double %cos)
  %tan = call double @llvm.tan(double %x)
  ; OUT: 0.255342
  call void @print(double %tan)
  %asin = call double @llvm.asin(double %x)
  ; OUT: 0.25268
  call void @print(double %asin)
  %acos = call double @llvm.acos(double %x)
  ; OUT: 1.31812
  call void @print(double %acos)
  %atan = call double @llvm.atan(double %x)
  ; OUT: 0.244979
  call void @print(double %atan)
  %sinh = call double @llvm.sinh(double %x)
  ; OUT: 0.252612
  call void @print(double %sinh)
  %cosh = call double @llvm.cosh(double %x)
  ; OUT: 1.03141
  call void @print(double %cosh)
  %tanh = call double @llvm.tanh(double %x)
  ; OUT: 0.244919
  call void @print(double %tanh)
  %exp = call double @llvm.exp(double %x)
  ; OUT: 1.28403
  call void @print(double %exp)
  %log = call double @llvm.log(double %x)
  ; OUT: -1.38629
  call void @print(double %log)
  %log2 = call double @llvm.log2(double %x)
  ; OUT: -2
  call void @print(double %log2)
  %log10 = call double @llvm.log10(double %x)
  ; OUT: -0.60206
  call void @print(double %log10)
  %exp2 = call double @llvm.exp2(double %x)
  ; OUT: 1.18921
  call void @print(double %exp2)
  %exp10 = call double @llvm.exp10(double %x)
  ; OUT: 1.77828
  call void @print(double %exp10)
  %pow = call double @llvm.pow(double %x, double %y)
  ; OUT: 32
  call void @print(double %pow)
  %atan2 = call double @llvm.atan2(double %x, double %y)
  ; OUT: 3.04192
  call void @print(double %atan2)
  %powi = call double @llvm.powi(double %y, i32 %n)
  ; OUT: -15.625
  call void @print(double %powi)
  %ldexp = call double @llvm.ldexp(double %y, i32 %n)
  ; OUT: -20
  call void @print(double %ldexp)
  %fma = call double @llvm.fma(double %x, double %y, double %y)
  ; OUT: -3.125
  call void @print(double %fma)
  %fmuladd = call double @llvm.fmuladd(double %x, double %y, double %x)
  ; OUT: -0.375
  call void @print(double %fmuladd)
  %fabs = call double @llvm.fabs(double %y)
  ; OUT: 2.5
  call void @print(double %fabs)
  %copysign = call double @llvm.copysign(double %x, double %y)
  ; OUT: -0.25
  call void @print(double %copysign)
  %canonicalize = call double @llvm.canonicalize(double %y)
  ; OUT: -2.5
  call void @print(double %canonicalize)
  %arithmetic.fence = call double @llvm.arithmetic.fence(double %y)
  ; OUT: -2.5
  call void @print(double %arithmetic.fence)
  %floor = call double @llvm.floor(double %y)
  ; OUT: -3
  call void @print(double %floor)
  %ceil = call double @llvm.ceil(double %y)
  ; OUT: -2
  call void @print(double %ceil)
  %trunc = call double @llvm.trunc(double %y)
  ; OUT: -2
  call void @print(double %trunc)
  %rint = call double @llvm.rint(double %y)
  ; OUT: -2
  call void @print(double %rint)
  %nearbyint = call double @llvm.nearbyint(double %y)
  ; OUT: -2
  call void @print(double %nearbyint)
  %round = call double @llvm.round(double %y)
  ; OUT: -3
  call void @print(double %round)
  %roundeven = call double @llvm.roundeven(double %y)
  ; OUT: -2
  call void @print(double %roundeven)
  %minnum = call double @llvm.minnum(double %nan, double %y)
  ; OUT: -2.5
  call void @print(double %minnum)
  %maxnum = call double @llvm.maxnum(double %x, double %nan)
  ; OUT: 0.25
  call void @print(double %maxnum)
  %minimum = call double @llvm.minimum(double %x, double %nan)
  ; OUT: nan
  call void @print(double %minimum)
  %maximum = call double @llvm.maximum(double %x, double %y)
  ; OUT: 0.25
  call void @print(double %maximum)
  %minimumnum = call double @llvm.minimumnum(double %x, double %nan)
  ; OUT: 0.25
  call void @print(double %minimumnum)
  %maximumnum = call double @llvm.maximumnum(double %nan, double %y)
  ; OUT: -2.5
  call void @print(double %maximumnum)
  %lround = call i64 @llvm.lround(double %y)
  ; OUT: -3
  call void @print_whole(i64 %lround)
  %llround = call i64 @llvm.llround(double %y)
  ; OUT: -3
  call void @print_whole(i64 %llround)
  %lrint = call i64 @llvm.lrint(double %y)
  ; OUT: -2
  call void @print_whole(i64 %lrint)
  %llrint = call i64 @llvm.llrint(double %y)
  ; OUT: -2
  call void @print_whole(i64 %llrint)
  %fptoui.sat = call i64 @llvm.fptoui.sat(double %y)
  ; OUT: 0
  call void @print_whole(i64 %fptoui.sat)
  %modf = call { double, double } @llvm.modf(double %y)
  %fraction = extractvalue { double, double } %modf, 0
  ; OUT: -0.5
  call void @print(double %fraction)
  %frexp = call { double, i32 } @llvm.frexp(double %y)
  %mantissa = extractvalue { double, i32 } %frexp, 0
  ; OUT: -0.625
  call void @print(double %mantissa)
  %is_negative_normal = call i1 @llvm.is.fpclass(double %y, i32 8)
  %class = zext i1 %is_negative_normal to i64
  ; OUT: 1
  call void @print_whole(i64 %class)
  %half = call i16 @llvm.convert.to.fp16.f64(double %y)
  %back = call double @llvm.convert.from.fp16.f64(i16 %half)
  ; OUT: -2.5
  call void @print(double %back)
  ret void
}

define i32 @main() {
  call void @all(double 0.25, double -2.5, double 0x7FF8000000000000, i32 3)
  ret i32 0
}
