; Division and float conversion above 128 bits. The checks are in IR, since C compilers differ on such types.
; OUT: udiv 1 urem 1 sdiv 1 srem 1 small 1 lanes 1
; OUT: 0x1p+200 0x1.0000000000001p+200 -0x1p+255 0x1.4p+2 inf 0x0p+0
; OUT: double 1 fraction 1 below one 1 quad 1 round trip 1
; OUT: high 1 low 1 nan 1 negative 1

@division = constant [52 x i8] c"udiv %d urem %d sdiv %d srem %d small %d lanes %d\0A\00\00"
@floats = constant [19 x i8] c"%a %a %a %a %a %a\0A\00"
@integers = constant [58 x i8] c"double %d fraction %d below one %d quad %d round trip %d\0A\00"
@saturated = constant [35 x i8] c"high %d low %d nan %d negative %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @same(i256 %a, i256 %b) noinline {
  %equal = icmp eq i256 %a, %b
  %result = zext i1 %equal to i32
  ret i32 %result
}

define void @divide(i256 %divisor, i256 %quotient, i256 %remainder) noinline {
  %product = mul i256 %divisor, %quotient
  %dividend = add i256 %product, %remainder
  %negative = sub i256 0, %dividend
  %udiv = udiv i256 %dividend, %divisor
  %urem = urem i256 %dividend, %divisor
  %sdiv = sdiv i256 %negative, %divisor
  %srem = srem i256 %negative, %divisor
  %small = udiv i256 %remainder, %dividend
  %minus_quotient = sub i256 0, %quotient
  %minus_remainder = sub i256 0, %remainder
  %vector = insertelement <2 x i256> <i256 -1, i256 0>, i256 %dividend, i32 1
  %divisors = insertelement <2 x i256> <i256 3, i256 0>, i256 %divisor, i32 1
  %lanes = udiv <2 x i256> %vector, %divisors
  %lane = extractelement <2 x i256> %lanes, i32 0
  %thrice = mul i256 %lane, 3
  %a = call i32 @same(i256 %udiv, i256 %quotient)
  %b = call i32 @same(i256 %urem, i256 %remainder)
  %c = call i32 @same(i256 %sdiv, i256 %minus_quotient)
  %d = call i32 @same(i256 %srem, i256 %minus_remainder)
  %e = call i32 @same(i256 %small, i256 0)
  %f = call i32 @same(i256 %thrice, i256 -1)
  call i32 (ptr, ...) @printf(ptr @division, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f)
  ret void
}

; Half a unit above 2^200 rounds to even, and a bit far below that decides for rounding up.
define void @to_float(i256 %one) noinline {
  %power = shl i256 %one, 200
  %half = shl i256 %one, 147
  %tie = or i256 %power, %half
  %above = or i256 %tie, %one
  %least = shl i256 %one, 255
  %five = mul i256 %one, 5
  %zero = sub i256 %one, 1
  %a = uitofp i256 %tie to double
  %b = uitofp i256 %above to double
  %c = sitofp i256 %least to double
  %d = sitofp i256 %five to double
  %overflow = uitofp i256 %power to float
  %e = fpext float %overflow to double
  %f = sitofp i256 %zero to double
  call i32 (ptr, ...) @printf(ptr @floats, double %a, double %b, double %c, double %d, double %e, double %f)
  ret void
}

define void @to_integer(double %large, float %fraction, double %tiny) noinline {
  %expected = shl i256 -3, 199
  %from_double = fptosi double %large to i256
  %from_float = fptoui float %fraction to i256
  %from_tiny = fptosi double %tiny to i256
  %quad = fpext double %large to fp128
  %from_quad = fptosi fp128 %quad to i256
  %long = or i256 %expected, u0x1000000000000000000000000000000
  %exact = sitofp i256 %long to fp128
  %back = fptosi fp128 %exact to i256
  %a = call i32 @same(i256 %from_double, i256 %expected)
  %b = call i32 @same(i256 %from_float, i256 7)
  %c = call i32 @same(i256 %from_tiny, i256 0)
  %d = call i32 @same(i256 %from_quad, i256 %expected)
  %e = call i32 @same(i256 %back, i256 %long)
  call i32 (ptr, ...) @printf(ptr @integers, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e)
  ret void
}

define void @saturate(float %infinity, double %very_negative, double %nan) noinline {
  %least = shl i256 1, 255
  %high = call i256 @llvm.fptoui.sat.i256.f32(float %infinity)
  %low = call i256 @llvm.fptosi.sat.i256.f64(double %very_negative)
  %none = call i256 @llvm.fptosi.sat.i256.f64(double %nan)
  %negative = call i256 @llvm.fptoui.sat.i256.f64(double %very_negative)
  %a = call i32 @same(i256 %high, i256 -1)
  %b = call i32 @same(i256 %low, i256 %least)
  %c = call i32 @same(i256 %none, i256 0)
  %d = call i32 @same(i256 %negative, i256 0)
  call i32 (ptr, ...) @printf(ptr @saturated, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define i32 @main() {
  call void @divide(i256 1234567890123456789012345678901234567890123, i256 987654321098765432109876543210, i256 55555555555555555555555)
  call void @to_float(i256 1)
  call void @to_integer(double 0xCC78000000000000, float 7.75, double -0.25)
  call void @saturate(float 0x7FF0000000000000, double -1.0e300, double 0x7FF8000000000000)
  ret i32 0
}
