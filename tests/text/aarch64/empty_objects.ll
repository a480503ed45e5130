; An empty object lies at the bottom of the frame.
; RUN: llc-rs %s -o - -O2 -mtriple=aarch64 -verify-machineinstrs
; CHECK: mov x0, sp
; CHECK: bl take
declare void @take(ptr, ptr)

define void @beside_a_word() {
  %word = alloca i32
  %empty = alloca i8, i64 0, align 16
  call void @take(ptr %empty, ptr %word)
  ret void
}
