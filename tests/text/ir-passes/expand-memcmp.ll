; RUN: -O3 -filetype=null -print-after=expand-memcmp

@word = private constant [4 x i8] c"abcd"

; CHECK-LABEL: @equals_literal(
; CHECK: load i32, ptr %text, align 1
; CHECK-NEXT: icmp ne i32 {{.*}}, 1684234849
define i1 @equals_literal(ptr %text) {
  %order = call i32 @memcmp(ptr %text, ptr @word, i64 4)
  %is_equal = icmp eq i32 %order, 0
  ret i1 %is_equal
}

; CHECK-LABEL: @ordered(
; CHECK: bswap
; CHECK-NOT: @memcmp
define i32 @ordered(ptr %a, ptr %b) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 12)
  ret i32 %order
}

; CHECK-LABEL: @too_long(
; CHECK: @memcmp
define i32 @too_long(ptr %a, ptr %b) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 17)
  ret i32 %order
}

; CHECK-LABEL: @not_builtin(
; CHECK: @memcmp
define i32 @not_builtin(ptr %a, ptr %b) "no-builtin-memcmp" {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 4)
  ret i32 %order
}

declare i32 @memcmp(ptr, ptr, i64)
