; RUN: -O3 -filetype=null -print-after=stack-slot-coloring

declare double @give()
declare void @take(double)
declare void @other()

; CHECK-LABEL: function in_turn:
; CHECK: Spill, size 8
; CHECK-NOT: Spill, size
; CHECK: End machine code
define void @in_turn() {
  %a = call double @give()
  call void @other()
  call void @take(double %a)
  %b = call double @give()
  call void @other()
  call void @take(double %b)
  ret void
}

; CHECK-LABEL: function together:
; CHECK: Spill, size 8
; CHECK-NEXT: Spill, size 8
define void @together() {
  %a = call double @give()
  %b = call double @give()
  call void @other()
  call void @take(double %a)
  call void @take(double %b)
  ret void
}
