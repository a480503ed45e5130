; RUN: -O3 -filetype=null -print-after=select-optimize

; CHECK-LABEL: @predictable(
; CHECK: br i1 %rare
; CHECK: %x = phi i32 [ %a, {{.*}} ], [ %b,
; CHECK-NEXT: %y = phi i32 [ 5, {{.*}} ], [ %b,
define i32 @predictable(i1 %rare, i32 %a, i32 %b) {
  %x = select i1 %rare, i32 %a, i32 %b, !prof !0
  %y = select i1 %rare, i32 5, i32 %x
  %sum = add i32 %x, %y
  ret i32 %sum
}

; CHECK-LABEL: @costly(
; CHECK: br i1 %choice
; CHECK: fdiv
define double @costly(i1 %choice, double %a, double %b) {
  %quotient = fdiv double %a, %b
  %result = select i1 %choice, double %quotient, double %a
  ret double %result
}

; CHECK-LABEL: @slow_condition(
; CHECK: br i1 %is_multiple
define i32 @slow_condition(i32 %divisor) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 1000, %entry ], [ %next, %loop ]
  %rest = urem i32 %x, %divisor
  %is_multiple = icmp eq i32 %rest, 0
  %less = add i32 %x, -1
  %next = select i1 %is_multiple, i32 0, i32 %less
  %done = icmp eq i32 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %x
}

; CHECK-LABEL: @cheap(
; CHECK: select
define i32 @cheap(i1 %choice, i32 %a, i32 %b) {
  %result = select i1 %choice, i32 %a, i32 %b
  ret i32 %result
}

; CHECK-LABEL: @unpredictable(
; CHECK: select
define i32 @unpredictable(i1 %choice, i32 %a, i32 %b) {
  %result = select i1 %choice, i32 %a, i32 %b, !prof !0, !unpredictable !{}
  ret i32 %result
}

!0 = !{!"branch_weights", i32 1, i32 2000}
