; RUN: -O2 -filetype=null -print-after=twoaddressinstruction

; The operand that dies is the one to tie, so that the coalescer can remove its copy.
; CHECK-LABEL: function right_dies:
; CHECK: [[RIGHT:%\d+]]:gr64 = COPY $rsi
; CHECK: = COPY [[RIGHT]]
; CHECK-NEXT: AND_R64_R64
define i64 @right_dies(i64 %a, i64 %b, ptr %p) {
  %r = and i64 %a, %b
  store i64 %r, ptr %p
  ret i64 %a
}

; CHECK-LABEL: function cannot_commute:
; CHECK: [[LEFT:%\d+]]:gr64 = COPY $rdi
; CHECK: = COPY [[LEFT]]
; CHECK-NEXT: SUB_R64_R64
define i64 @cannot_commute(i64 %a, i64 %b, ptr %p) {
  %r = sub i64 %a, %b
  store i64 %r, ptr %p
  ret i64 %a
}

; CHECK-LABEL: function neither_dies:
; CHECK-NOT: = COPY %
; CHECK: LEA_R64_M
define i64 @neither_dies(i64 %a, i64 %b, ptr %p) {
  %r = add i64 %a, %b
  store volatile i64 %r, ptr %p
  store volatile i64 %b, ptr %p
  ret i64 %a
}
