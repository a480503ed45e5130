; RUN: -O3

; A cycle that only feeds itself goes; a volatile load stays though nothing reads it.
; CHECK-LABEL: cycle:
; CHECK-NOT: imul
; CHECK: (%rsi)
; CHECK-NOT: imul
; CHECK: ret
define void @cycle(ptr %flag, ptr %device, i32 %factor) {
entry:
  br label %loop
loop:
  %power = phi i32 [ 1, %entry ], [ %next, %loop ]
  %next = mul i32 %power, %factor
  %unread = load volatile i32, ptr %device
  %again = load volatile i1, ptr %flag
  br i1 %again, label %loop, label %done
done:
  ret void
}
