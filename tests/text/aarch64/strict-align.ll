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

; CHECK-LABEL: vector:
; CHECK-NOT: ldr q{{[0-9]+}}, [x
; CHECK: ret
define <4 x i32> @vector(ptr %from) {
  %value = load <4 x i32>, ptr %from, align 4
  ret <4 x i32> %value
}
