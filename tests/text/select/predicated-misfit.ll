; A predicated intrinsic with other types than its own is refused before anything is built of it.
; RUN: -O2
; EXIT: 1
; CHECK: the intrinsic 'llvm.experimental.vp.strided.load.v4i32.p0.i32' is not supported
declare <4 x i32> @llvm.experimental.vp.strided.load.v4i32.p0.i32(<4 x i32>, i1, <4 x i1>, i32)

define <4 x i32> @misfit(<4 x i32> %base, <4 x i1> %mask, i32 %length) {
  %lanes = call <4 x i32> @llvm.experimental.vp.strided.load.v4i32.p0.i32(<4 x i32> %base, i1 false, <4 x i1> %mask, i32 %length)
  ret <4 x i32> %lanes
}
