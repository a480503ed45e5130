; RUN: -passes=instsimplify

@pair = constant { i8, [2 x i16] } { i8 1, [2 x i16] [i16 2, i16 3] }

; CHECK-LABEL: @around_the_loop(
; CHECK-NOT: phi
; CHECK: ret i32 %x
define i32 @around_the_loop(i32 %x, i32 %y, i1 %c) {
entry:
  br label %loop
loop:
  %value = phi i32 [ %x, %entry ], [ %back, %loop ]
  %sum = add i32 %value, %y
  %back = sub i32 %sum, %y
  br i1 %c, label %loop, label %done
done:
  ret i32 %back
}

; CHECK-LABEL: @across_members(
; CHECK-NEXT: ret i32 196610
define i32 @across_members() {
  %value = load i32, ptr getelementptr (i8, ptr @pair, i64 2)
  ret i32 %value
}

; CHECK-LABEL: @implied(
; CHECK: ret i1 %small
define i1 @implied(i32 %x) {
  %small = icmp ult i32 %x, 10
  %other = icmp ne i32 %x, 12
  %both = select i1 %small, i1 %other, i1 false
  ret i1 %both
}

; CHECK-LABEL: @makes_nothing(
; CHECK-NEXT: mul i32 %x, 2
define i32 @makes_nothing(i32 %x) {
  %twice = mul i32 %x, 2
  ret i32 %twice
}

; CHECK-LABEL: @hides_flags(
; CHECK: ret float %outer
define float @hides_flags(i1 %c, float %x, float %y) {
  %inner = select nnan i1 %c, float %x, float %y
  %outer = select i1 %c, float %inner, float %y
  ret float %outer
}

; CHECK-LABEL: @hides_a_range(
; CHECK: ret i32 %result
define i32 @hides_a_range(i32 %x, i32 %amount) {
  %rotated = call range(i32 0, 10) i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %amount)
  %is_zero = icmp eq i32 %amount, 0
  %result = select i1 %is_zero, i32 %x, i32 %rotated
  ret i32 %result
}
