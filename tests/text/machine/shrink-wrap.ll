; RUN: -O3

declare i32 @work(i32)

; The copy of the argument sinks (postra-machine-sink), and the prologue follows it.
; CHECK-LABEL: early_exit:
; CHECK-NOT: push
; CHECK: {{je|jne}}
; CHECK: pushq %rbx
; CHECK: popq %rbx
; CHECK-NEXT: retq
; CHECK-NOT: pop
; CHECK: retq
define i32 @early_exit(i32 %n, i32 %kept) nounwind {
entry:
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %done, label %slow
slow:
  %worked = call i32 @work(i32 %n)
  %sum = add i32 %worked, %kept
  br label %done
done:
  %result = phi i32 [ 7, %entry ], [ %sum, %slow ]
  ret i32 %result
}

; CHECK-LABEL: call_in_loop:
; CHECK: pushq
; CHECK: {{\.LBB[0-9_]+}}:
; CHECK-NOT: push
; CHECK: callq
define void @call_in_loop() nounwind {
entry:
  br label %loop
loop:
  %worked = call i32 @work(i32 0)
  %again = icmp ne i32 %worked, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}
