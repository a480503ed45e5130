; By default only `minsize` functions share code. A sequence that ends in a call jumps to the callee.
; RUN: -O2
; RUN: -O2 -mtriple=aarch64
; CHECK-LABEL: small_one:
; CHECK: {{callq|bl}} OUTLINED_FUNCTION_1
; CHECK-LABEL: small_two:
; CHECK: {{callq|bl}} OUTLINED_FUNCTION_1
; CHECK-LABEL: plain:
; CHECK-NOT: OUTLINED
; CHECK-LABEL: forbidden:
; CHECK-LABEL: OUTLINED_FUNCTION_1:
; CHECK: {{jmp|b}} take

; RUN: -enable-machine-outliner
; RUN: -enable-machine-outliner=always -mtriple=aarch64
; RUN: -enable-pass=machine-outliner
; CHECK-LABEL: plain:
; CHECK: {{callq|bl}} OUTLINED_FUNCTION_1
; CHECK-LABEL: forbidden:
; CHECK-NOT: OUTLINED
; CHECK-LABEL: placed:
; CHECK-NOT: OUTLINED
; CHECK-LABEL: shared:
; CHECK-NOT: OUTLINED
; CHECK-LABEL: protected:
; CHECK: .size protected

; RUN: -enable-machine-outliner=never
; RUN: -enable-machine-outliner -O0
; RUN: -disable-pass=machine-outliner
; CHECK-NOT: OUTLINED_FUNCTION_1

; A function that marks its branch targets shares no code with one that does not.
; RUN: -enable-machine-outliner -mtriple=aarch64
; CHECK-LABEL: protected:
; CHECK-NOT: OUTLINED
; CHECK: bl take

; RUN: -enable-machine-outliner -filetype=null -stats
; CHECK: 1 machine-outliner - functions created
; CHECK: machine-outliner - sequences replaced

@OUTLINED_FUNCTION_0 = external global i8

define void @small_one(ptr %p) minsize nounwind {
  call void @use(i64 1)
  call void @take(i64 1111111111111, i64 2222222222222, i64 3333333333333)
  call void @use(i64 1)
  ret void
}

define void @small_two(ptr %p) minsize nounwind {
  call void @use(i64 2)
  call void @take(i64 1111111111111, i64 2222222222222, i64 3333333333333)
  call void @use(i64 2)
  ret void
}

define void @plain(ptr %p) nounwind {
  call void @use(i64 3)
  call void @take(i64 1111111111111, i64 2222222222222, i64 3333333333333)
  call void @use(i64 3)
  ret void
}

define void @forbidden(ptr %p) minsize nounwind "nooutline" {
  call void @use(i64 4)
  call void @take(i64 1111111111111, i64 2222222222222, i64 3333333333333)
  call void @use(i64 4)
  ret void
}

define void @placed(ptr %p) minsize nounwind section ".boot" {
  call void @use(i64 5)
  call void @take(i64 1111111111111, i64 2222222222222, i64 3333333333333)
  call void @use(i64 5)
  ret void
}

define linkonce_odr void @shared(ptr %p) minsize nounwind {
  call void @use(i64 6)
  call void @take(i64 1111111111111, i64 2222222222222, i64 3333333333333)
  call void @use(i64 6)
  ret void
}

define void @protected(ptr %p) nounwind "branch-target-enforcement" {
  call void @use(i64 7)
  call void @take(i64 1111111111111, i64 2222222222222, i64 3333333333333)
  call void @use(i64 7)
  ret void
}

declare void @use(i64)
declare void @take(i64, i64, i64)
