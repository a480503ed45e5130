; OUT: add 28 mul 5040 smin -3 umax 253 xor 4
; OUT: ordered 1 reassociated 20 max 4
; OUT: all 0 any 1 odd 1

@integers = constant [38 x i8] c"add %d mul %d smin %d umax %d xor %d\0A\00"
@floats = constant [35 x i8] c"ordered %g reassociated %g max %g\0A\00"
@bits = constant [22 x i8] c"all %d any %d odd %d\0A\00"
declare i32 @printf(ptr, ...)

define void @of_integers(<7 x i32> %seven, <32 x i8> %bytes, <4 x i32> %four) noinline {
  %add = call i32 @llvm.vector.reduce.add.v7i32(<7 x i32> %seven)
  %mul = call i32 @llvm.vector.reduce.mul.v7i32(<7 x i32> %seven)
  %smin = call i8 @llvm.vector.reduce.smin.v32i8(<32 x i8> %bytes)
  %umax = call i8 @llvm.vector.reduce.umax.v32i8(<32 x i8> %bytes)
  %xor = call i32 @llvm.vector.reduce.xor.v4i32(<4 x i32> %four)
  %signed = sext i8 %smin to i32
  %unsigned = zext i8 %umax to i32
  call i32 (ptr, ...) @printf(ptr @integers, i32 %add, i32 %mul, i32 %signed, i32 %unsigned, i32 %xor)
  ret void
}

define void @of_floats(<4 x double> %cancelling, <4 x double> %plain) noinline {
  %ordered = call double @llvm.vector.reduce.fadd.v4f64(double 0.0, <4 x double> %cancelling)
  %free = call reassoc double @llvm.vector.reduce.fadd.v4f64(double 10.0, <4 x double> %plain)
  %with_nan = insertelement <4 x double> %plain, double 0x7FF8000000000000, i32 0
  %max = call double @llvm.vector.reduce.fmax.v4f64(<4 x double> %with_nan)
  call i32 (ptr, ...) @printf(ptr @floats, double %ordered, double %free, double %max)
  ret void
}

define void @of_bits(<4 x i32> %four) noinline {
  %mask = icmp ugt <4 x i32> %four, splat (i32 1)
  %all = call i1 @llvm.vector.reduce.smax.v4i1(<4 x i1> %mask)
  %any = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %mask)
  %odd = call i1 @llvm.vector.reduce.add.v4i1(<4 x i1> %mask)
  %a = zext i1 %all to i32
  %b = zext i1 %any to i32
  %c = zext i1 %odd to i32
  call i32 (ptr, ...) @printf(ptr @bits, i32 %a, i32 %b, i32 %c)
  ret void
}

define i32 @main() {
  %bytes = insertelement <32 x i8> splat (i8 9), i8 -3, i32 29
  call void @of_integers(<7 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>, <32 x i8> %bytes, <4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  call void @of_floats(<4 x double> <double 1.0e30, double 1.0, double -1.0e30, double 1.0>, <4 x double> <double 1.0, double 2.0, double 4.0, double 3.0>)
  call void @of_bits(<4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  ret i32 0
}
