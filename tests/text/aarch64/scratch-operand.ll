; x16 cannot hold an operand while it is the way to the spill slots, which lie beyond the large argument.
; RUN: -mtriple=aarch64 -O0
; RUN: -mtriple=aarch64 -O2
; EXIT: 1
; CHECK: an operand of inline assembly in x16

declare void @take(...)

define void @far_slots(i64 %number, ptr %large) {
  call void (...) @take(ptr byval([9000 x i64]) %large)
  %both = call { i64, i64 } asm sideeffect "", "={x16},=r,{x16}"(i64 %number)
  call preserve_nonecc void @keeps_nothing()
  call void (...) @take({ i64, i64 } %both)
  ret void
}

declare preserve_nonecc void @keeps_nothing()
