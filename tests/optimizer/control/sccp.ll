; RUN: -passes=sccp
; CHECK-LABEL: @optimistic(
; CHECK-NOT: never:
; CHECK: ret i32 1
define i32 @optimistic(i1 %again) {
entry:
  br label %loop
loop:
  %x = phi i32 [1, %entry], [%y, %latch]
  %is_one = icmp eq i32 %x, 1
  br i1 %is_one, label %latch, label %never
never:
  br label %latch
latch:
  %y = phi i32 [%x, %loop], [2, %never]
  br i1 %again, label %loop, label %done
done:
  ret i32 %y
}

; CHECK-LABEL: @ranges(
; CHECK: zext nneg i32 %x to i64
; CHECK: ret i1 true
define i1 @ranges(i1 %c, ptr %p) {
  %x = select i1 %c, i32 3, i32 9
  %wide = sext i32 %x to i64
  store i64 %wide, ptr %p
  %small = icmp ult i64 %wide, 10
  ret i1 %small
}

; CHECK-LABEL: @undefined_is_in_no_range(
; CHECK: %y = add i8 %x, 1
define i8 @undefined_is_in_no_range(i8 %way) {
entry:
  switch i8 %way, label %done [i8 0, label %a  i8 1, label %b]
a:
  br label %done
b:
  br label %done
done:
  %x = phi i8 [undef, %entry], [1, %a], [2, %b]
  %y = add i8 %x, 1
  ret i8 %y
}

; CHECK-LABEL: @saturated_to_one_bit(
; CHECK: ret <3 x i1> <i1 true, i1 false, i1 false>
define <3 x i1> @saturated_to_one_bit() {
  %r = call <3 x i1> @llvm.fptosi.sat.v3i1.v3f32(<3 x float> <float -3.25, float -0.5, float 2.0>)
  ret <3 x i1> %r
}
