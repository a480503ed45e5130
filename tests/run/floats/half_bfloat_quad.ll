; The formats without instructions: passed, computed on, rounded once and converted.
; OUT: half 3e00 3555 7c00 3c01 2048 1
; OUT: bfloat 3fc0 3eab 3f81 4b81 -3 1
; OUT: quad 3ffd555555555555 5555555555555555 0.333333 12345678901234567 1
@half.format = private constant [24 x i8] c"half %x %x %x %x %d %d\0A\00"
@bfloat.format = private constant [26 x i8] c"bfloat %x %x %x %x %d %d\0A\00"
@quad.format = private constant [24 x i8] c"quad %lx %lx %g %ld %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @half_bits(half %value) noinline {
  %bits = bitcast half %value to i16
  %wide = zext i16 %bits to i32
  ret i32 %wide
}

define i32 @bfloat_bits(bfloat %value) noinline {
  %bits = bitcast bfloat %value to i16
  %wide = zext i16 %bits to i32
  ret i32 %wide
}

; %above lies just over the middle between two numbers, which a detour through `float` would forget.
define void @halves(half %one, half %three, half %largest, double %above, i32 %odd) noinline {
  %sum = fadd half %one, 0.5
  %third = fdiv half %one, %three
  %overflow = fmul half %largest, %three
  %rounded = fptrunc double %above to half
  %even = sitofp i32 %odd to half
  %a = call i32 @half_bits(half %sum)
  %b = call i32 @half_bits(half %third)
  %c = call i32 @half_bits(half %overflow)
  %d = call i32 @half_bits(half %rounded)
  %e = fptosi half %even to i32
  %f = fcmp olt half %third, %one
  call i32 (ptr, ...) @printf(ptr @half.format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i1 zeroext %f)
  ret void
}

define void @bfloats(bfloat %one, bfloat %three, double %above, i32 %large) noinline {
  %sum = fadd bfloat %one, 0.5
  %third = fdiv bfloat %one, %three
  %rounded = fptrunc double %above to bfloat
  %converted = sitofp i32 %large to bfloat
  %negative = fneg bfloat %three
  %a = call i32 @bfloat_bits(bfloat %sum)
  %b = call i32 @bfloat_bits(bfloat %third)
  %c = call i32 @bfloat_bits(bfloat %rounded)
  %d = call i32 @bfloat_bits(bfloat %converted)
  %e = fptosi bfloat %negative to i32
  %f = fcmp ogt bfloat %one, %negative
  call i32 (ptr, ...) @printf(ptr @bfloat.format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i1 zeroext %f)
  ret void
}

define void @quads(double %one, i32 %three, i64 %large) noinline {
  %dividend = fpext double %one to fp128
  %divisor = sitofp i32 %three to fp128
  %third = fdiv fp128 %dividend, %divisor
  %bits = bitcast fp128 %third to i128
  %upper = lshr i128 %bits, 64
  %a = trunc i128 %upper to i64
  %b = trunc i128 %bits to i64
  %c = fptrunc fp128 %third to double
  %exact = sitofp i64 %large to fp128
  %more = fadd fp128 %exact, %third
  %d = fptosi fp128 %more to i64
  %e = fcmp one fp128 %more, %exact
  call i32 (ptr, ...) @printf(ptr @quad.format, i64 %a, i64 %b, double %c, i64 %d, i1 zeroext %e)
  ret void
}

define i32 @main() {
  call void @halves(half 1.0, half 3.0, half 65504.0, double 0x3FF0020000000001, i32 2049)
  call void @bfloats(bfloat 1.0, bfloat 3.0, double 0x3FF0100000000001, i32 u0x1010001)
  call void @quads(double 1.0, i32 3, i64 12345678901234567)
  ret i32 0
}
