; RUN: -passes=instcombine
target triple = "x86_64-unknown-linux-gnu"

@line = private constant [7 x i8] c"hello\0A\00"
declare i64 @strlen(ptr)
declare i32 @printf(ptr, ...)
declare i32 @memcmp(ptr, ptr, i64)
declare double @sqrt(double)

; CHECK: c"hello\00"
; CHECK-LABEL: @known(
; CHECK-NEXT: call i32 @puts(
; CHECK-NEXT: ret i64 6
define i64 @known() {
  call i32 (ptr, ...) @printf(ptr @line)
  %length = call i64 @strlen(ptr @line)
  ret i64 %length
}

; CHECK-LABEL: @counts(
; CHECK-NEXT: @printf
define i32 @counts() {
  %count = call i32 (ptr, ...) @printf(ptr @line)
  ret i32 %count
}

; CHECK-LABEL: @equal(
; CHECK-NEXT: call i32 @bcmp(
define i1 @equal(ptr %p, ptr %q, i64 %n) {
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 %n)
  %test = icmp eq i32 %order, 0
  ret i1 %test
}

; CHECK-LABEL: @roots(
; CHECK-NEXT: call double @sqrt(double -1.0
; CHECK-NEXT: ret double 3.0
define double @roots() {
  call double @sqrt(double -1.0)
  %root = call double @sqrt(double 9.0)
  ret double %root
}

; CHECK-LABEL: @marked(
; CHECK-NEXT: @strlen
define i64 @marked() {
  %length = call i64 @strlen(ptr @line) nobuiltin
  ret i64 %length
}

; CHECK-LABEL: @freestanding(
; CHECK-NEXT: @strlen
define i64 @freestanding() "no-builtins" {
  %length = call i64 @strlen(ptr @line)
  ret i64 %length
}

; RUN: -passes=instcombine -disable-simplify-libcalls
; CHECK-LABEL: @known(
; CHECK-NEXT: @printf
; CHECK-NEXT: @strlen
