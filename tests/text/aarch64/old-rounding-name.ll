; RUN: llc-rs %s -o - -mtriple=aarch64 -verify-machineinstrs
; CHECK: frintn
define <2 x float> @round(<2 x float> %x) {
  %rounded = call <2 x float> @llvm.aarch64.neon.frintn.v2f32(<2 x float> %x)
  ret <2 x float> %rounded
}
declare <2 x float> @llvm.aarch64.neon.frintn.v2f32(<2 x float>)
