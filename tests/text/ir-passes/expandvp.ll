; RUN: -filetype=null -print-after=expandvp
; RUN: -filetype=null -print-after=expandvp -mtriple=aarch64

; CHECK-LABEL: @needs_no_mask(
; CHECK-NOT: select
; CHECK: add <4 x i32> %x, %y
; CHECK-NEXT: ret
define <4 x i32> @needs_no_mask(<4 x i32> %x, <4 x i32> %y, <4 x i1> %mask, i32 %length) {
  %sum = call <4 x i32> @llvm.vp.add.v4i32(<4 x i32> %x, <4 x i32> %y, <4 x i1> %mask, i32 %length)
  ret <4 x i32> %sum
}

; A lane that is off must not divide by zero.
; CHECK-LABEL: @may_trap(
; CHECK: [[DIVISOR:%\w+]] = select <4 x i1>
; CHECK: udiv <4 x i32> %x, [[DIVISOR]]
define <4 x i32> @may_trap(<4 x i32> %x, <4 x i32> %y, <4 x i1> %mask, i32 %length) {
  %quotient = call <4 x i32> @llvm.vp.udiv.v4i32(<4 x i32> %x, <4 x i32> %y, <4 x i1> %mask, i32 %length)
  ret <4 x i32> %quotient
}

; CHECK-LABEL: @not_predicated(
; CHECK-NEXT: call <4 x i32> @llvm.smax
define <4 x i32> @not_predicated(<4 x i32> %x, <4 x i32> %y) {
  %larger = call <4 x i32> @llvm.smax.v4i32(<4 x i32> %x, <4 x i32> %y)
  ret <4 x i32> %larger
}
