; The value is frozen once for all iterations, so what one path knows of the operand does not decide the branch.
; RUN: -passes=jump-threading
; CHECK-LABEL: @frozen_outside(
; CHECK: %frozen = freeze i1 %c
; CHECK: call void @llvm.assume
; CHECK-NEXT: br label %test
; CHECK: br i1 %frozen
define void @frozen_outside(i32 %x) {
entry:
  %c = icmp ult i32 %x, 10
  %frozen = freeze i1 %c
  br label %loop
loop:
  %which = call i1 @ask()
  br i1 %which, label %small, label %test
small:
  call void @llvm.assume(i1 %c)
  br label %test
test:
  br i1 %frozen, label %yes, label %latch
yes:
  call i1 @ask()
  br label %latch
latch:
  %again = call i1 @ask()
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Some bits of the divisor may be undefined.
; RUN: -passes=correlated-propagation
; CHECK-LABEL: @remainder(
; CHECK: freeze i32 %divisor
; CHECK: select
define i32 @remainder(i32 %a, i32 %b) {
  %dividend = and i32 %a, 15
  %low = and i32 %b, 7
  %divisor = add i32 %low, 8
  %rest = urem i32 %dividend, %divisor
  ret i32 %rest
}

declare i1 @ask()
