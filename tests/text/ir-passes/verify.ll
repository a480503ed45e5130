; RUN: -filetype=null -print-after=verify
; CHECK: %sum = phi i32 [ 0, %entry ], [ %next, %loop ]

; RUN: sed 's/= add i32 .sum/= add i32 %next/' < %s | llc-rs
; EXIT: 1
; CHECK: <stdin>:14:3: error: in function 'f': {{.*}}'%next'

define i32 @f(i1 %again) {
entry:
  br label %loop
loop:
  ; Only a phi may name what comes after it.
  %sum = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %sum, 1
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}
