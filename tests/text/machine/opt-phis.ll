; RUN: -O3 -filetype=null -print-after=opt-phis

; CHECK-LABEL: function one_value
; CHECK-NOT: PHI
; CHECK: RET
define i32 @one_value(i32 %value, ptr %flag) {
entry:
  br label %loop
loop:
  %same = phi i32 [ %value, %entry ], [ %same, %loop ]
  %again = load volatile i1, ptr %flag
  br i1 %again, label %loop, label %done
done:
  ret i32 %same
}

; CHECK-LABEL: function two_values
; CHECK: PHI
define i32 @two_values(i32 %first, i32 %second, ptr %flag) {
entry:
  br label %loop
loop:
  %either = phi i32 [ %first, %entry ], [ %second, %loop ]
  %again = load volatile i1, ptr %flag
  br i1 %again, label %loop, label %done
done:
  ret i32 %either
}
