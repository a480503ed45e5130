; RUN: -O3

; CHECK-LABEL: one_side:
; CHECK: {{je|jne}}
; CHECK: imull
define i32 @one_side(i32 %a, i32 %b, i1 %choice) {
entry:
  %product = mul i32 %a, %b
  br i1 %choice, label %used, label %unused
used:
  ret i32 %product
unused:
  ret i32 0
}

; CHECK-LABEL: load_before_store:
; CHECK: (%rdi)
; CHECK: movl $0, (%rsi)
; CHECK: {{je|jne}}
define i32 @load_before_store(ptr %from, ptr %to, i1 %choice) {
entry:
  %value = load i32, ptr %from
  store i32 0, ptr %to
  br i1 %choice, label %used, label %unused
used:
  ret i32 %value
unused:
  ret i32 0
}
