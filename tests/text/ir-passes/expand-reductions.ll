; RUN: -filetype=null -print-after=expand-reductions

; CHECK-LABEL: @by_halves(
; CHECK: add <4 x i32>
; CHECK: <i32 2, i32 3, i32 poison, i32 poison>
; CHECK: <i32 1, i32 poison, i32 poison, i32 poison>
; CHECK-NEXT: add <4 x i32>
; CHECK-NEXT: extractelement
; CHECK-NEXT: ret
define i32 @by_halves(<8 x i32> %v) {
  %sum = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %v)
  ret i32 %sum
}

; CHECK-LABEL: @strict_floats_keep_their_order(
; CHECK-NOT: shufflevector
; CHECK: fadd float %start,
; CHECK-NOT: shufflevector
define float @strict_floats_keep_their_order(float %start, <4 x float> %v) {
  %sum = call float @llvm.vector.reduce.fadd.v4f32(float %start, <4 x float> %v)
  ret float %sum
}

; CHECK-LABEL: @bits(
; CHECK: bitcast <16 x i1> %mask to i16
; CHECK-NEXT: icmp eq i16 %{{\w+}}, -1
define i1 @bits(<16 x i8> %v) {
  %mask = icmp eq <16 x i8> %v, zeroinitializer
  %all = call i1 @llvm.vector.reduce.and.v16i1(<16 x i1> %mask)
  ret i1 %all
}

; CHECK-LABEL: @no_reduction(
; CHECK-NEXT: call <4 x i32> @llvm.umax
define <4 x i32> @no_reduction(<4 x i32> %x, <4 x i32> %y) {
  %larger = call <4 x i32> @llvm.umax.v4i32(<4 x i32> %x, <4 x i32> %y)
  ret <4 x i32> %larger
}
