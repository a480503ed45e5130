; Each type with which text calls an undeclared intrinsic gets a declaration of its own.
; REQUIRES: llvm-as-22 llvm-dis-22
; RUN: opt-rs -passes=verify %s -o - | llvm-dis-22
; RUN: opt-rs -passes=verify %s -S -o - | llvm-as-22 | llvm-dis-22
; CHECK: call <8 x i16> @llvm.aarch64.neon.umull.v8i16(
; CHECK: call <4 x i32> @llvm.aarch64.neon.umull.v4i32(
; CHECK: call <vscale x 2 x i8> @llvm.ctpop.nxv2i8(
; CHECK: call <vscale x 4 x i8> @llvm.ctpop.nxv4i8(
; CHECK: call ptr @llvm.returnaddress(
define void @f() {
  call <8 x i16> @llvm.aarch64.neon.umull(<8 x i8> poison, <8 x i8> poison)
  call <4 x i32> @llvm.aarch64.neon.umull(<4 x i16> poison, <4 x i16> poison)
  call <vscale x 2 x i8> @llvm.ctpop(<vscale x 2 x i8> poison)
  call <vscale x 4 x i8> @llvm.ctpop(<vscale x 4 x i8> poison)
  call ptr @llvm.returnaddress(i32 0)
  ret void
}
