; RUN: -O2 -filetype=null -print-after=combiner

; CHECK-LABEL: function tenth:
; CHECK-NOT: DIV
; CHECK: MUL
; CHECK: End machine code
define i32 @tenth(i32 %value) {
  %quotient = udiv i32 %value, 10
  ret i32 %quotient
}

; CHECK-LABEL: function both:
; CHECK: SDIV
; CHECK-NOT: SREM
; CHECK: End machine code
define i64 @both(i64 %dividend, i64 %divisor) {
  %remainder = srem i64 %dividend, %divisor
  %quotient = sdiv i64 %dividend, %divisor
  %result = xor i64 %quotient, %remainder
  ret i64 %result
}

; CHECK-LABEL: function smallest:
; CHECK: UDIV
define i32 @smallest(i32 %value) minsize {
  %quotient = udiv i32 %value, 10
  ret i32 %quotient
}
