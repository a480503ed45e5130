; RUN: -passes=aggressive-instcombine

; CHECK-LABEL: @big_endian(
; CHECK: load i16, ptr %p, align 1
; CHECK-NEXT: call i16 @llvm.bswap.i16
define i16 @big_endian(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %first = load i8, ptr %p
  %second = load i8, ptr %q
  %wide = zext i8 %first to i16
  %high = shl i16 %wide, 8
  %low = zext i8 %second to i16
  %result = or i16 %high, %low
  ret i16 %result
}

; CHECK-LABEL: @overwritten(
; CHECK-NOT: load i16
; CHECK: ret
define i16 @overwritten(ptr %p, ptr %other) {
  %q = getelementptr i8, ptr %p, i64 1
  %first = load i8, ptr %p
  store i8 0, ptr %other
  %second = load i8, ptr %q
  %wide = zext i8 %second to i16
  %high = shl i16 %wide, 8
  %low = zext i8 %first to i16
  %result = or i16 %high, %low
  ret i16 %result
}

; CHECK-LABEL: @stores(
; CHECK-NEXT: trunc i32 %x to i16
; CHECK-NEXT: store i16 {{.*}}, ptr %p, align 1
; CHECK-NEXT: ret
define void @stores(ptr %p, i32 %x) {
  %q = getelementptr i8, ptr %p, i64 1
  %low = trunc i32 %x to i8
  store i8 %low, ptr %p
  %shifted = lshr i32 %x, 8
  %high = trunc i32 %shifted to i8
  store i8 %high, ptr %q
  ret void
}

; CHECK-LABEL: @population(
; CHECK-NEXT: call i32 @llvm.ctpop.i32(i32 %x)
define i32 @population(i32 %x) {
  %a = lshr i32 %x, 1
  %b = and i32 %a, 1431655765
  %pairs = sub i32 %x, %b
  %c = and i32 %pairs, 858993459
  %d = lshr i32 %pairs, 2
  %e = and i32 %d, 858993459
  %nibbles = add i32 %e, %c
  %f = lshr i32 %nibbles, 4
  %g = add i32 %f, %nibbles
  %bytes = and i32 %g, 252645135
  %sums = mul i32 %bytes, 16843009
  %count = lshr i32 %sums, 24
  ret i32 %count
}
