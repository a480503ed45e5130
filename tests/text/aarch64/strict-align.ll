; No access is wider than its address is aligned.
; RUN: -mtriple=aarch64 -mattr=+strict-align -O0
; RUN: -mtriple=aarch64 -mattr=+strict-align -O3

; CHECK-LABEL: word:
; CHECK-NOT: ldr w{{[0-9]+}}, [x
; CHECK: ldrh
; CHECK: ldrh
; CHECK: strb
; CHECK: strb
; CHECK: strb
; CHECK: strb
define void @word(ptr %from, ptr %to) {
  %value = load float, ptr %from, align 2
  store float %value, ptr %to, align 1
  ret void
}

; CHECK-LABEL: middle:
; CHECK-NOT: ldrh
; CHECK: ret
define i64 @middle(ptr %from) {
  %whole = load i64, ptr %from
  %shifted = lshr i64 %whole, 8
  %field = and i64 %shifted, 65535
  ret i64 %field
}

; CHECK-LABEL: records:
; CHECK-NOT: {{ld2|st2}}
; CHECK: ret
define void @records(ptr %from, ptr %to) {
  %records = load <8 x i32>, ptr %from, align 2
  %firsts = shufflevector <8 x i32> %records, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %mixed = shufflevector <4 x i32> %firsts, <4 x i32> zeroinitializer, <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
  store <8 x i32> %mixed, ptr %to, align 2
  ret void
}

; CHECK-LABEL: vector:
; CHECK-NOT: ldr q{{[0-9]+}}, [x
; CHECK: ret
define <4 x i32> @vector(ptr %from) {
  %value = load <4 x i32>, ptr %from, align 4
  ret <4 x i32> %value
}
