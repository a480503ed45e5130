; RUN: -O3 -mcpu=haswell -enable-pass=break-false-deps
; CHECK-LABEL: count:
; CHECK: .LBB0_1:
; CHECK-NEXT: xorl %e[[NAME:..]], %e{{..}}
; CHECK-NEXT: popcntq (%rdi{{.*}}), %r[[NAME]]
; CHECK-LABEL: once:
; CHECK-NOT: xor

; Zen does not wait for the destination of a count.
; RUN: -O3 -mcpu=znver3 -enable-pass=break-false-deps
; CHECK: .LBB0_1:
; CHECK-NEXT: popcntq

define i64 @count(ptr %words, i64 %n) {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 1, %entry ], [ %total, %loop ]
  %place = getelementptr i64, ptr %words, i64 %index
  %word = load i64, ptr %place
  %ones = call i64 @llvm.ctpop.i64(i64 %word)
  %total = add i64 %sum, %ones
  %next = add i64 %index, 1
  %is_done = icmp eq i64 %next, %n
  br i1 %is_done, label %exit, label %loop
exit:
  ret i64 %total
}

define i64 @once(i64 %word) {
  %ones = call i64 @llvm.ctpop.i64(i64 %word)
  ret i64 %ones
}
