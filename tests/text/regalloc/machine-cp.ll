; The fast allocator leaves the most to tidy up.
; RUN: -O3 -regalloc=fast -filetype=null -print-after=machine-cp

declare void @take(i64, i64)
declare void @other()

; The second reload finds its value in a register. The first is behind a call, and stays.
; CHECK-LABEL: function twice:
; CHECK: CALL_I
; CHECK: RELOAD
; CHECK-NOT: RELOAD
; CHECK: End machine code
define void @twice(double %x) {
  call void @other()
  call void @take_two(double %x, double %x)
  ret void
}
declare void @take_two(double, double)
