; RUN: -O3 -filetype=null -print-after=register-coalescer

; The variable of a loop is one register.
; CHECK-LABEL: function joined:
; CHECK: IMUL_R64_R64
; CHECK-NOT: COPY
; CHECK: JCC
define void @joined(i64 %start, i64 %factor, ptr %out) {
entry:
  br label %loop
loop:
  %x = phi i64 [ %start, %entry ], [ %y, %loop ]
  %y = mul i64 %x, %factor
  store volatile i64 %y, ptr %out
  %is_done = icmp eq i64 %y, 1
  br i1 %is_done, label %exit, label %loop
exit:
  ret void
}

; The old value is read after the new one is made, so a copy must stay.
; CHECK-LABEL: function overlapping:
; CHECK: [[NEW:%[0-9]+]]{{.*}} = COPY %
; CHECK-NEXT: [[NEW]]{{.*}} = NEG_R64
define void @overlapping(i64 %x, ptr %out) {
  %y = sub i64 0, %x
  store volatile i64 %y, ptr %out
  store volatile i64 %x, ptr %out
  ret void
}
