; Shifts, extensions, numbers and products go into the instruction that uses them.
; RUN: -mtriple=aarch64 -O3

; CHECK-LABEL: shifted:
; CHECK: sub x0, x0, x1, asr #7
define i64 @shifted(i64 %a, i64 %b) {
  %s = ashr i64 %b, 7
  %r = sub i64 %a, %s
  ret i64 %r
}

; CHECK-LABEL: extended:
; CHECK: add x0, x0, w1, sxth #3
define i64 @extended(i64 %a, i16 %b) {
  %e = sext i16 %b to i64
  %s = shl i64 %e, 3
  %r = add i64 %s, %a
  ret i64 %r
}

; CHECK-LABEL: complemented:
; CHECK: bic w0, w0, w1
define i32 @complemented(i32 %a, i32 %b) {
  %n = xor i32 %b, -1
  %r = and i32 %n, %a
  ret i32 %r
}

; CHECK-LABEL: logical:
; CHECK: eor x0, x0, #0x5555555555555555
define i64 @logical(i64 %a) {
  %r = xor i64 %a, u0x5555555555555555
  ret i64 %r
}

; CHECK-LABEL: two_halfwords:
; CHECK: mov x0,
; CHECK-NEXT: movk x0,
; CHECK-NEXT: ret
define i64 @two_halfwords() {
  ret i64 u0xFFFF1234FFFF5678
}

; CHECK-LABEL: multiply_add:
; CHECK: smaddl x0, w0, w1, x2
define i64 @multiply_add(i32 %a, i32 %b, i64 %c) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %p = mul i64 %x, %y
  %r = add i64 %p, %c
  ret i64 %r
}

; CHECK-LABEL: remainder:
; CHECK: sdiv
; CHECK-NEXT: msub w0,
define i32 @remainder(i32 %a, i32 %b) {
  %r = srem i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: extract:
; CHECK: ubfx w0, w0, #5, #6
define i32 @extract(i32 %a) {
  %s = lshr i32 %a, 5
  %r = and i32 %s, 63
  ret i32 %r
}

; CHECK-LABEL: insert:
; CHECK: bfi w0, w1, #4, #4
define i32 @insert(i32 %a, i32 %b) {
  %gap = and i32 %a, -241
  %s = shl i32 %b, 4
  %field = and i32 %s, 240
  %r = or i32 %gap, %field
  ret i32 %r
}
