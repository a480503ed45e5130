; A variable may not stand for an equal one if it can be poison where that is not.
; RUN: -passes=indvars

declare i1 @observe(i32)

; CHECK-LABEL: @step_overflows(
; CHECK: call i1 @observe(i32 %wrapping)
define void @step_overflows(i32 %a, i32 %b) {
entry:
  %strict.step = add nsw i32 %a, %b
  %wrapping.step = add i32 %a, %b
  br label %loop
loop:
  %strict = phi i32 [ 0, %entry ], [ %strict.next, %loop ]
  %wrapping = phi i32 [ 0, %entry ], [ %wrapping.next, %loop ]
  %strict.next = add i32 %strict, %strict.step
  %wrapping.next = add i32 %wrapping, %wrapping.step
  %more = call i1 @observe(i32 %wrapping)
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Without its flag, the `or` no longer adds.
; CHECK-LABEL: @step_overlaps(
; CHECK: call i1 @observe(i32 %wrapping)
define void @step_overlaps() {
entry:
  br label %loop
loop:
  %strict = phi i32 [ 0, %entry ], [ %strict.next, %loop ]
  %wrapping = phi i32 [ 0, %entry ], [ %wrapping.next, %loop ]
  %strict.next = or disjoint i32 %strict, 1
  %wrapping.next = add i32 %wrapping, 1
  %more = call i1 @observe(i32 %wrapping)
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @same_step(
; CHECK: call i1 @observe(i32 %first)
define void @same_step(i32 %step) {
entry:
  br label %loop
loop:
  %first = phi i32 [ 0, %entry ], [ %first.next, %loop ]
  %second = phi i32 [ 0, %entry ], [ %second.next, %loop ]
  %first.next = add i32 %first, %step
  %second.next = add i32 %second, %step
  %more = call i1 @observe(i32 %second)
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
