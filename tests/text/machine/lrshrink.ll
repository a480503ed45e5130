; RUN: -O3 -enable-pass=lrshrink
; RUN: -O3 -enable-pass=lrshrink -mtriple=aarch64
; CHECK-LABEL: sum_of_calls:
; CHECK: first
; CHECK: second
; CHECK: {{xor|eor}}
; CHECK: third
; CHECK-LABEL: still_needed:
; CHECK: third
; CHECK: {{xor|eor}}

declare i64 @first()
declare i64 @second()
declare i64 @third()

define i64 @sum_of_calls() {
  %a = call i64 @first()
  %b = call i64 @second()
  %c = call i64 @third()
  %1 = xor i64 %a, %b
  %2 = xor i64 %1, %c
  ret i64 %2
}

define i64 @still_needed() {
  %a = call i64 @first()
  %b = call i64 @second()
  %c = call i64 @third()
  %1 = xor i64 %a, %b
  %2 = mul i64 %1, %a
  ret i64 %2
}
