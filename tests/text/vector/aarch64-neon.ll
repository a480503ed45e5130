; What NEON has one instruction for takes one.
; RUN: -O3 -mtriple=aarch64

; CHECK-LABEL: long_product:
; CHECK: smlal2 v0.4s, v1.8h, v2.8h
; CHECK-NEXT: ret
define <4 x i32> @long_product(<4 x i32> %total, <8 x i16> %a, <8 x i16> %b) {
  %x = shufflevector <8 x i16> %a, <8 x i16> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  %y = shufflevector <8 x i16> %b, <8 x i16> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  %p = sext <4 x i16> %x to <4 x i32>
  %q = sext <4 x i16> %y to <4 x i32>
  %product = mul <4 x i32> %p, %q
  %sum = add <4 x i32> %product, %total
  ret <4 x i32> %sum
}

; CHECK-LABEL: rounded:
; CHECK: rshrn v0.8b, v0.8h, #3
; CHECK-NEXT: ret
define <8 x i8> @rounded(<8 x i16> %a) {
  %more = add <8 x i16> %a, splat (i16 4)
  %less = lshr <8 x i16> %more, splat (i16 3)
  %narrow = trunc <8 x i16> %less to <8 x i8>
  ret <8 x i8> %narrow
}

; CHECK-LABEL: clamped:
; CHECK: sqxtun v0.4h, v0.4s
; CHECK-NEXT: ret
define <4 x i16> @clamped(<4 x i32> %a) {
  %raised = call <4 x i32> @llvm.smax(<4 x i32> %a, <4 x i32> zeroinitializer)
  %within = call <4 x i32> @llvm.smin(<4 x i32> %raised, <4 x i32> splat (i32 65535))
  %narrow = trunc <4 x i32> %within to <4 x i16>
  ret <4 x i16> %narrow
}

; CHECK-LABEL: sum_of_bytes:
; CHECK: uaddlv h0, v0.16b
define i16 @sum_of_bytes(<16 x i8> %a) {
  %wide = zext <16 x i8> %a to <16 x i16>
  %sum = call i16 @llvm.vector.reduce.add(<16 x i16> %wide)
  ret i16 %sum
}

; CHECK-LABEL: shuffles:
; CHECK: uzp2 {{v[0-9]+}}.4h
; CHECK-NEXT: ext {{v[0-9]+}}.8b
; CHECK-NEXT: rev32 v0.8h
; CHECK-NEXT: ret
define <4 x i16> @shuffles(<4 x i16> %a, <4 x i16> %b) {
  %odd = shufflevector <4 x i16> %a, <4 x i16> %b, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %run = shufflevector <4 x i16> %odd, <4 x i16> %b, <4 x i32> <i32 5, i32 6, i32 7, i32 0>
  %swapped = shufflevector <4 x i16> %run, <4 x i16> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  ret <4 x i16> %swapped
}

; CHECK-LABEL: constant:
; CHECK: mvni v0.4s, #18, msl #8
define <4 x i32> @constant() {
  ret <4 x i32> splat (i32 -4864)
}

; CHECK-LABEL: swap_fields:
; CHECK: ld2 { {{.*}}.4s }, [x0], #32
; CHECK: st2 { {{.*}}.4s }, [x1]
define ptr @swap_fields(ptr %from, ptr %to) {
  %records = load <8 x i32>, ptr %from
  %x = shufflevector <8 x i32> %records, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %y = shufflevector <8 x i32> %records, <8 x i32> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %swapped = shufflevector <4 x i32> %y, <4 x i32> %x, <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
  store <8 x i32> %swapped, ptr %to
  %next = getelementptr i8, ptr %from, i64 32
  ret ptr %next
}

; CHECK-LABEL: constant_before_loop:
; CHECK: ldr {{q[0-9]+}}, [{{x[0-9]+}}, :lo12:
; CHECK: .LBB
; CHECK: mul
define <4 x i32> @constant_before_loop(<4 x i32> %start, i64 %count) {
entry:
  br label %loop
loop:
  %left = phi i64 [ %count, %entry ], [ %fewer, %loop ]
  %value = phi <4 x i32> [ %start, %entry ], [ %next, %loop ]
  %next = mul <4 x i32> %value, <i32 3, i32 5, i32 7, i32 11>
  %fewer = add i64 %left, -1
  %is_done = icmp eq i64 %fewer, 0
  br i1 %is_done, label %exit, label %loop
exit:
  ret <4 x i32> %next
}
