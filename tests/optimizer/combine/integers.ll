; RUN: -passes=instcombine
; The rules themselves are checked by the tests of their crate. These are the canonical forms and the idioms.

declare void @use(i32)

; CHECK-LABEL: @canonical(
; CHECK-NEXT: %sum = add nsw i32 %x, -3
; CHECK-NEXT: %product = shl nsw i32 %sum, 3
; CHECK: icmp slt i32 %y, 6
define i1 @canonical(i32 %x, i32 %y) {
  %sum = sub nsw i32 %x, 3
  %product = mul nsw i32 8, %sum
  call void @use(i32 %sum)
  call void @use(i32 %product)
  %test = icmp sge i32 5, %y
  ret i1 %test
}

; CHECK-LABEL: @promoted(
; CHECK-NEXT: add i8 %x, %y
; CHECK-NEXT: ret i8
define i8 @promoted(i8 %x, i8 %y) {
  %left = sext i8 %x to i32
  %right = zext i8 %y to i32
  %sum = add nsw i32 %left, %right
  %result = trunc i32 %sum to i8
  ret i8 %result
}

; CHECK-LABEL: @digit(
; CHECK-NEXT: [[OFFSET:%\w+]] = add i32 %x, -48
; CHECK-NEXT: icmp ult i32 [[OFFSET]], 10
define i1 @digit(i32 %x) {
  %low = icmp sge i32 %x, 48
  %high = icmp sle i32 %x, 57
  %both = select i1 %low, i1 %high, i1 false
  ret i1 %both
}

; CHECK-LABEL: @hides_poison(
; CHECK-NEXT: select i1 %a, i1 %b, i1 false
define i1 @hides_poison(i1 %a, i1 %b) {
  %both = select i1 %a, i1 %b, i1 false
  ret i1 %both
}

; CHECK-LABEL: @clamps(
; CHECK-NEXT: call <4 x i32> @llvm.smin.v4i32(<4 x i32> %x, <4 x i32> splat (i32 255))
define <4 x i32> @clamps(<4 x i32> %x) {
  %over = icmp sgt <4 x i32> %x, splat (i32 255)
  %result = select <4 x i1> %over, <4 x i32> splat (i32 255), <4 x i32> %x
  ret <4 x i32> %result
}

; CHECK-LABEL: @rotates(
; CHECK-NEXT: call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %n)
define i32 @rotates(i32 %x, i32 %n) {
  %rest = sub i32 32, %n
  %high = shl i32 %x, %n
  %low = lshr i32 %x, %rest
  %result = or i32 %low, %high
  ret i32 %result
}

; CHECK-LABEL: @swaps(
; CHECK-NEXT: call i32 @llvm.bswap.i32(i32 %x)
; CHECK-NEXT: ret
define i32 @swaps(i32 %x) {
  %a = shl i32 %x, 24
  %b0 = and i32 %x, 65280
  %b = shl i32 %b0, 8
  %c0 = lshr i32 %x, 8
  %c = and i32 %c0, 65280
  %d = lshr i32 %x, 24
  %ab = or i32 %a, %b
  %abc = or i32 %ab, %c
  %result = or i32 %abc, %d
  ret i32 %result
}

; CHECK-LABEL: @only_overflow(
; CHECK-NEXT: icmp ugt i8 %x, 25
; CHECK-NEXT: ret
define i1 @only_overflow(i8 %x) {
  %pair = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 10, i8 %x)
  %overflows = extractvalue { i8, i1 } %pair, 1
  ret i1 %overflows
}

; CHECK-LABEL: @ordering(
; CHECK-NEXT: icmp sle i32 %x, %y
define i1 @ordering(i32 %x, i32 %y) {
  %order = call i8 @llvm.scmp.i8.i32(i32 %x, i32 %y)
  %test = icmp ne i8 %order, 1
  ret i1 %test
}

; CHECK-LABEL: @assumed(
; CHECK: call void @llvm.assume(i1 %known)
; CHECK-NEXT: ret i1 true
define i1 @assumed(i32 %x) {
  %known = icmp ult i32 %x, 10
  call void @llvm.assume(i1 %known)
  %test = icmp ult i32 %x, 20
  ret i1 %test
}

; CHECK-LABEL: @frozen(
; CHECK-NEXT: [[X:%\w+]] = freeze i32 %x
; CHECK-NEXT: add i32 [[X]], 1
define i32 @frozen(i32 %x) {
  %sum = add nsw i32 %x, 1
  %result = freeze i32 %sum
  ret i32 %result
}

; CHECK-LABEL: @exchanged_arguments(
; CHECK-NEXT: call i32 @llvm.umin.i32(i32 %x, i32 5)
define i32 @exchanged_arguments(i32 %x) {
  %least = call i32 @llvm.umin.i32(i32 noundef range(i32 0, 10) 5, i32 %x)
  ret i32 %least
}
