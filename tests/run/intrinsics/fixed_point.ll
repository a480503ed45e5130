; Fixed-point numbers, rounded down and saturated.
declare void @print(<4 x i32>)
declare void @print_number(i64)

define void @test(<4 x i32> %a, <4 x i32> %b, i8 %small, i64 %large, i128 %wide) noinline {
  %product = call <4 x i32> @llvm.smul.fix.v4i32(<4 x i32> %a, <4 x i32> %b, i32 4)
  call void @print(<4 x i32> %product)
; OUT: 61 -62 -4 1073741824
  %clamped = call <4 x i32> @llvm.smul.fix.sat.v4i32(<4 x i32> %a, <4 x i32> %b, i32 4)
  call void @print(<4 x i32> %clamped)
; OUT: 61 -62 2147483647 1073741824
  %quotient = call <4 x i32> @llvm.sdiv.fix.sat.v4i32(<4 x i32> %a, <4 x i32> %b, i32 4)
  call void @print(<4 x i32> %quotient)
; OUT: 9 -10 536870911 2147483647
  %fraction = call i64 @llvm.umul.fix.i64(i64 %large, i64 6, i32 64)
  call void @print_number(i64 %fraction)
; OUT: 5
  %full = call i8 @llvm.umul.fix.sat.i8(i8 %small, i8 64, i32 4)
  %full.shown = sext i8 %full to i64
  call void @print_number(i64 %full.shown)
; OUT: -1
  %least = call i8 @llvm.smul.fix.sat.i8(i8 %small, i8 64, i32 4)
  %least.shown = sext i8 %least to i64
  call void @print_number(i64 %least.shown)
; OUT: -128
  %third = call i8 @llvm.udiv.fix.i8(i8 %small, i8 48, i32 4)
  %third.shown = sext i8 %third to i64
  call void @print_number(i64 %third.shown)
; OUT: 66
  %most = call i8 @llvm.udiv.fix.sat.i8(i8 %small, i8 8, i32 4)
  %most.shown = sext i8 %most to i64
  call void @print_number(i64 %most.shown)
; OUT: -1
  %negative = call i64 @llvm.sdiv.fix.i64(i64 %large, i64 3, i32 2)
  call void @print_number(i64 %negative)
; OUT: -2
  %halved = call i128 @llvm.sdiv.fix.i128(i128 %wide, i128 u0x20000000000000000, i32 1)
  %low = trunc i128 %halved to i64
  call void @print_number(i64 %low)
; OUT: 7
  ret void
}

define i32 @main() {
  call void @test(<4 x i32> <i32 24, i32 -24, i32 2147483647, i32 -2147483648>, <4 x i32> <i32 41, i32 41, i32 64, i32 -8>, i8 -56, i64 -1, i128 u0x70000000000000000)
  ret i32 0
}
