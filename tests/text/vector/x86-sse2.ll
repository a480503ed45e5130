; What SSE2 has an instruction or a short sequence for is not taken apart into lanes.
; RUN: -O3

; CHECK-LABEL: matches:
; CHECK: pcmpeqb
; CHECK-NEXT: pmovmskb
; CHECK-NEXT: ret
define i16 @matches(<16 x i8> %a, <16 x i8> %b) {
  %equal = icmp eq <16 x i8> %a, %b
  %bits = bitcast <16 x i1> %equal to i16
  ret i16 %bits
}

; CHECK-LABEL: average:
; CHECK: pavgb
; CHECK-NEXT: ret
define <16 x i8> @average(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %more = add <16 x i16> %x, splat (i16 1)
  %sum = add <16 x i16> %more, %y
  %half = lshr <16 x i16> %sum, splat (i16 1)
  %narrow = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %narrow
}

; CHECK-LABEL: high_product:
; CHECK: pmulhw
; CHECK-NEXT: ret
define <8 x i16> @high_product(<8 x i16> %a, <8 x i16> %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %product = mul <8 x i32> %x, %y
  %high = lshr <8 x i32> %product, splat (i32 16)
  %narrow = trunc <8 x i32> %high to <8 x i16>
  ret <8 x i16> %narrow
}

; CHECK-LABEL: clamp:
; CHECK-NOT: pcmp
; CHECK: packssdw
; CHECK-NEXT: packuswb
; CHECK-NEXT: ret
define <8 x i8> @clamp(<8 x i32> %a) {
  %raised = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %a, <8 x i32> zeroinitializer)
  %clamped = call <8 x i32> @llvm.umin.v8i32(<8 x i32> %raised, <8 x i32> splat (i32 255))
  %narrow = trunc <8 x i32> %clamped to <8 x i8>
  ret <8 x i8> %narrow
}

; CHECK-LABEL: short_product:
; CHECK-NOT: pmuludq
; CHECK: pmaddwd
define <4 x i32> @short_product(<4 x i8> %a) {
  %x = zext <4 x i8> %a to <4 x i32>
  %product = mul <4 x i32> %x, splat (i32 77)
  ret <4 x i32> %product
}

; CHECK-LABEL: least:
; CHECK: minps
; CHECK-NEXT: ret
define <4 x float> @least(<4 x float> %a, <4 x float> %b) {
  %less = fcmp olt <4 x float> %a, %b
  %least = select <4 x i1> %less, <4 x float> %a, <4 x float> %b
  ret <4 x float> %least
}

; A short vector is not read past its end.
; CHECK-LABEL: three:
; CHECK-NOT: movups
; CHECK: movsd (%rdi)
; CHECK: 8(%rdi)
define <3 x float> @three(ptr %p) {
  %v = load <3 x float>, ptr %p, align 4
  ret <3 x float> %v
}
