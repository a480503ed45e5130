; RUN: -filetype=null -print-after=pre-isel-intrinsic-lowering

; CHECK-LABEL: @left_alone(
; CHECK-NEXT: @llvm.memcpy.inline
; CHECK-NEXT: @llvm.memset
define void @left_alone(ptr %p, ptr %q, i64 %n) {
  call void @llvm.memcpy.inline.p0.p0.i64(ptr %p, ptr %q, i64 24, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @variable_length(
; CHECK: store volatile i64
; CHECK: store volatile i8 %byte
; CHECK-NOT: call
define void @variable_length(ptr %p, i8 %byte, i32 %n) {
  call void @llvm.memset.inline.p0.i32(ptr %p, i8 %byte, i32 %n, i1 true)
  ret void
}

; CHECK-LABEL: @other_address_space(
; CHECK: load i64, ptr addrspace(256)
; CHECK-NOT: call
define void @other_address_space(ptr %p, ptr addrspace(256) %q) {
  call void @llvm.memcpy.p0.p256.i64(ptr %p, ptr addrspace(256) %q, i64 4000, i1 false)
  ret void
}
