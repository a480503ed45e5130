; RUN: -enable-pass=consthoist -filetype=null -print-after=consthoist
; RUN: -enable-pass=consthoist -filetype=null -print-after=consthoist -mtriple=aarch64

; CHECK-LABEL: @near(
; CHECK: [[BASE:%\w+]] = bitcast i64 81985529216486895 to i64
; CHECK-NEXT: br i1
; CHECK: xor i64 %x, [[BASE]]
; CHECK: add i64 [[BASE]], 16
define i64 @near(i64 %x, i1 %which) {
  br i1 %which, label %left, label %right
left:
  %a = xor i64 %x, 81985529216486895
  ret i64 %a
right:
  %b = mul i64 %x, 81985529216486911
  ret i64 %b
}

; CHECK-LABEL: @device(
; CHECK: bitcast i64 1250999896320 to i64
; CHECK-NOT: inttoptr (
define void @device() {
  store volatile i32 1, ptr inttoptr (i64 1250999896320 to ptr)
  store volatile i32 2, ptr inttoptr (i64 1250999896324 to ptr)
  store volatile i32 3, ptr inttoptr (i64 1250999896328 to ptr)
  ret void
}

; Cheap constants, one that is used once, and divisors.
; CHECK-LABEL: @left_alone(
; CHECK-NOT: bitcast
define i64 @left_alone(i64 %x) {
  %a = add i64 %x, 1000
  %b = xor i64 %a, 1000
  %c = add i64 %b, 81985529216486895
  %d = udiv i64 %c, 1250999896321
  %e = urem i64 %d, 1250999896321
  ret i64 %e
}

; RUN: -enable-pass=consthoist
; CHECK-LABEL: device:
; CHECK: movabsq
; CHECK-NOT: movabsq
; CHECK: $3, 8(%r
; CHECK-LABEL: left_alone:
