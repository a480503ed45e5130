; In assembly each function has its own copy of a constant, and a linker need not merge those. So the page and the offset
; must come from one function.
; RUN: -O2 -mtriple=aarch64
; CHECK-LABEL: one:
; CHECK: bl OUTLINED_FUNCTION_0
; CHECK-NEXT: adrp x8, [[ONE:\S+]]
; CHECK-NEXT: :lo12:[[ONE]]
; CHECK-LABEL: two:
; CHECK: bl OUTLINED_FUNCTION_0
; CHECK-NEXT: adrp x8, [[TWO:\S+]]
; CHECK-NEXT: :lo12:[[TWO]]
; CHECK-LABEL: three:
; CHECK: bl OUTLINED_FUNCTION_0
; CHECK-NEXT: adrp x8, [[THREE:\S+]]
; CHECK-NEXT: :lo12:[[THREE]]
; CHECK-LABEL: OUTLINED_FUNCTION_0:
; CHECK-NOT: .LCPI

declare void @take(i64, double, double, double)

define void @one(i64 %a, i64 %b) minsize nounwind {
  %1 = udiv i64 %a, %b
  %2 = sdiv i64 %b, %1
  %3 = udiv i64 %2, %a
  %4 = sdiv i64 %3, %1
  call void @take(i64 %4, double 1.2345678, double poison, double poison)
  ret void
}

define void @two(i64 %a, i64 %b) minsize nounwind {
  %1 = udiv i64 %a, %b
  %2 = sdiv i64 %b, %1
  %3 = udiv i64 %2, %a
  %4 = sdiv i64 %3, %1
  call void @take(i64 %4, double poison, double 1.2345678, double poison)
  ret void
}

define void @three(i64 %a, i64 %b) minsize nounwind {
  %1 = udiv i64 %a, %b
  %2 = sdiv i64 %b, %1
  %3 = udiv i64 %2, %a
  %4 = sdiv i64 %3, %1
  call void @take(i64 %4, double poison, double poison, double 1.2345678)
  ret void
}
