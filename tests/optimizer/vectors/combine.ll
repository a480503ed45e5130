; RUN: -mtriple=x86_64 -passes=vector-combine

; CHECK-LABEL: @two_extracts(
; CHECK-NEXT: add nsw <4 x i32> %a, %b
; CHECK-NEXT: extractelement {{.*}}, i64 2
; CHECK-NEXT: ret
define i32 @two_extracts(<4 x i32> %a, <4 x i32> %b) {
  %x = extractelement <4 x i32> %a, i32 2
  %y = extractelement <4 x i32> %b, i32 2
  %z = add nsw i32 %x, %y
  ret i32 %z
}

; CHECK-LABEL: @other_lanes_may_trap(
; CHECK: udiv i32
define i32 @other_lanes_may_trap(<4 x i32> %a, <4 x i32> %b) {
  %x = extractelement <4 x i32> %a, i32 2
  %y = extractelement <4 x i32> %b, i32 2
  %z = udiv i32 %x, %y
  ret i32 %z
}

; CHECK-LABEL: @two_inserts(
; CHECK: mul i32 %x, %y
define <4 x i32> @two_inserts(i32 %x, i32 %y) {
  %a = insertelement <4 x i32> poison, i32 %x, i32 0
  %b = insertelement <4 x i32> poison, i32 %y, i32 0
  %c = mul <4 x i32> %a, %b
  ret <4 x i32> %c
}

; CHECK-LABEL: @moved_lane(
; CHECK-NEXT: shufflevector <2 x i64> %b, <2 x i64> %a, <2 x i32> <i32 1, i32 3>
define <2 x i64> @moved_lane(<2 x i64> %a, <2 x i64> %b) {
  %x = extractelement <2 x i64> %b, i32 1
  %c = insertelement <2 x i64> %a, i64 %x, i32 0
  ret <2 x i64> %c
}

; CHECK-LABEL: @reversed_twice(
; CHECK-NOT: shufflevector
; CHECK: ret
define <4 x i32> @reversed_twice(<4 x i32> %a, <4 x i32> %b) {
  %x = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %y = shufflevector <4 x i32> %b, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %more = add <4 x i32> %x, splat (i32 1)
  %z = xor <4 x i32> %more, %y
  %c = shufflevector <4 x i32> %z, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x i32> %c
}

; CHECK-LABEL: @halves(
; CHECK-NEXT: fadd <4 x float> %a, %b
; CHECK-NEXT: ret
define <4 x float> @halves(<4 x float> %a, <4 x float> %b) {
  %a0 = shufflevector <4 x float> %a, <4 x float> poison, <2 x i32> <i32 0, i32 1>
  %a1 = shufflevector <4 x float> %a, <4 x float> poison, <2 x i32> <i32 2, i32 3>
  %b0 = shufflevector <4 x float> %b, <4 x float> poison, <2 x i32> <i32 0, i32 1>
  %b1 = shufflevector <4 x float> %b, <4 x float> poison, <2 x i32> <i32 2, i32 3>
  %c0 = fadd nnan <2 x float> %a0, %b0
  %c1 = fadd <2 x float> %a1, %b1
  %c = shufflevector <2 x float> %c0, <2 x float> %c1, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  ret <4 x float> %c
}

; CHECK-LABEL: @sum_in_any_order(
; CHECK-NEXT: @llvm.vector.reduce.add.v2i64(<2 x i64> %a)
define i64 @sum_in_any_order(<2 x i64> %a) {
  %b = shufflevector <2 x i64> %a, <2 x i64> poison, <2 x i32> <i32 1, i32 0>
  %sum = call i64 @llvm.vector.reduce.add.v2i64(<2 x i64> %b)
  ret i64 %sum
}

; CHECK-LABEL: @one_lane_loaded(
; CHECK: load i32, ptr {{.*}}, align 8
; CHECK-NEXT: store i8
define i32 @one_lane_loaded(ptr %p, ptr %q) {
  %a = load <4 x i32>, ptr %p
  store i8 0, ptr %q
  %x = extractelement <4 x i32> %a, i32 2
  ret i32 %x
}

; CHECK-LABEL: @one_lane_stored(
; CHECK-NEXT: getelementptr i8, ptr %p, i64 12
; CHECK-NEXT: store i32 %x, ptr {{.*}}, align 4
define void @one_lane_stored(ptr %p, i32 %x) {
  %a = load <4 x i32>, ptr %p
  %b = insertelement <4 x i32> %a, i32 %x, i32 3
  store <4 x i32> %b, ptr %p
  ret void
}

; CHECK-LABEL: @other_lanes_restored(
; CHECK: store <4 x i32>
define void @other_lanes_restored(ptr %p, ptr %q, i32 %x) {
  %a = load <4 x i32>, ptr %p
  store i8 0, ptr %q
  %b = insertelement <4 x i32> %a, i32 %x, i32 3
  store <4 x i32> %b, ptr %p
  ret void
}

declare i64 @llvm.vector.reduce.add.v2i64(<2 x i64>)
