; RUN: -enable-pass=localstackalloc -mtriple=aarch64
; CHECK-LABEL: far:
; CHECK: add [[BASE:x\d+]], sp
; CHECK-NOT: x16
; CHECK: str x0, [[[BASE]]]
; CHECK-NEXT: str x0, [[[BASE]], #16]
; CHECK-NEXT: str x0, [[[BASE]], #32]
; CHECK-LABEL: near:
; CHECK: str x0, [sp
; CHECK-NEXT: str x0, [sp
; CHECK-LABEL: alone:
; CHECK: str x0, [x16

; RUN: -enable-pass=localstackalloc
; CHECK-LABEL: far:
; CHECK: leaq {{\d+}}(%rsp), [[BASE:%\w+]]
; CHECK-NEXT: movq %rdi, ([[BASE]])
; CHECK-NEXT: movq %rdi, 16([[BASE]])
; CHECK-NEXT: movq %rdi, 32([[BASE]])
; CHECK-LABEL: near:
; CHECK-NOT: lea

; RUN: -mtriple=aarch64
; CHECK-LABEL: far:
; CHECK: str x0, [x16
; CHECK-LABEL: near:

define void @far(i64 %x) {
  %array = alloca [10000 x i64]
  %a = getelementptr i64, ptr %array, i64 9000
  %b = getelementptr i64, ptr %array, i64 9002
  %c = getelementptr i64, ptr %array, i64 9004
  store volatile i64 %x, ptr %a
  store volatile i64 %x, ptr %b
  store volatile i64 %x, ptr %c
  ret void
}

define void @near(i64 %x) {
  %array = alloca [10000 x i64]
  %b = getelementptr i64, ptr %array, i64 2
  %c = getelementptr i64, ptr %array, i64 4
  store volatile i64 %x, ptr %array
  store volatile i64 %x, ptr %b
  store volatile i64 %x, ptr %c
  ret void
}

define void @alone(i64 %x) {
  %array = alloca [10000 x i64]
  %a = getelementptr i64, ptr %array, i64 9000
  store volatile i64 %x, ptr %a
  ret void
}
