; A loop that ends in its first iteration gives its start, even if the step is poison.

; RUN: -passes=indvars
; CHECK-LABEL: @doubtful(
; CHECK: freeze i32 %step
; CHECK: mul i32
define i32 @doubtful(i32 %start, i32 %step, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %start, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %step
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %sum
}

; CHECK-LABEL: @defined(
; CHECK-NOT: freeze
; CHECK: mul i32
define i32 @defined(i32 %start, i32 noundef %step, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %start, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %step
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %sum
}
