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

; CHECK-LABEL: function big_endian:
; CHECK: (i16) = G_LOAD
; CHECK: End machine code
define i16 @big_endian(ptr %first) {
  %second = getelementptr i8, ptr %first, i64 1
  %high = load i8, ptr %first
  %low = load i8, ptr %second
  %wide_high = zext i8 %high to i16
  %wide_low = zext i8 %low to i16
  %raised = shl i16 %wide_high, 8
  %result = or i16 %raised, %wide_low
  ret i16 %result
}

; CHECK-LABEL: function neighbours:
; CHECK: STORE{{.*}}513
; CHECK-NOT: STORE
; CHECK: End machine code
define void @neighbours(ptr %first) {
  %second = getelementptr i8, ptr %first, i64 1
  store i8 2, ptr %second
  store i8 1, ptr %first
  ret void
}
