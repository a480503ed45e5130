; RUN: -O3 -mtriple=aarch64 -mcpu=cortex-a55 -enable-misched
; CHECK-LABEL: two_chains:
; CHECK: ldr
; CHECK-NEXT: ldr
; CHECK: mul
; CHECK-NEXT: mul
; CHECK-LABEL: may_alias:
; CHECK: str
; CHECK: ldr
; CHECK-LABEL: volatile_loads:
; CHECK: ldr
; CHECK-NEXT: mul
; CHECK-NEXT: ldr

; RUN: -O3 -mtriple=aarch64 -mcpu=cortex-a55 -enable-misched -enable-misched=false
; CHECK-LABEL: two_chains:
; CHECK: ldr
; CHECK-NEXT: mul

; Taken in the given order, the values need more registers than there are.
; RUN: -O3
; CHECK-LABEL: crowded:
; CHECK: (%rsp)
; RUN: -O3 -enable-misched
; CHECK-LABEL: crowded:
; CHECK-NOT: (%rsp)

define i32 @two_chains(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  %x = mul i32 %a, %a
  %b = load i32, ptr %q
  %y = mul i32 %b, %b
  %result = xor i32 %x, %y
  ret i32 %result
}

define i32 @may_alias(ptr %p, ptr %q, i32 %a) {
  %x = mul i32 %a, %a
  store i32 %x, ptr %p
  %b = load i32, ptr %q
  %y = mul i32 %b, %b
  ret i32 %y
}

define i32 @volatile_loads(ptr %p, ptr %q) {
  %a = load volatile i32, ptr %p
  %x = mul i32 %a, %a
  %b = load volatile i32, ptr %q
  %y = mul i32 %b, %b
  %result = xor i32 %x, %y
  ret i32 %result
}

define <4 x float> @crowded(<4 x float> %x, <4 x float> %y) {
  %v0 = fmul <4 x float> %x, %x
  %v1 = fmul <4 x float> %v0, %x
  %v2 = fmul <4 x float> %v1, %x
  %v3 = fmul <4 x float> %v2, %x
  %v4 = fmul <4 x float> %v3, %x
  %v5 = fmul <4 x float> %v4, %x
  %v6 = fmul <4 x float> %v5, %x
  %v7 = fmul <4 x float> %v6, %x
  %v8 = fmul <4 x float> %v7, %x
  %v9 = fmul <4 x float> %v8, %x
  %v10 = fmul <4 x float> %v9, %x
  %v11 = fmul <4 x float> %v10, %x
  %v12 = fmul <4 x float> %v11, %x
  %v13 = fmul <4 x float> %v12, %x
  %v14 = fmul <4 x float> %v13, %x
  %v15 = fmul <4 x float> %v14, %x
  %v16 = fmul <4 x float> %v15, %x
  %v17 = fmul <4 x float> %v16, %x
  %s0 = fadd <4 x float> %y, %v0
  %s1 = fadd <4 x float> %s0, %v1
  %s2 = fadd <4 x float> %s1, %v2
  %s3 = fadd <4 x float> %s2, %v3
  %s4 = fadd <4 x float> %s3, %v4
  %s5 = fadd <4 x float> %s4, %v5
  %s6 = fadd <4 x float> %s5, %v6
  %s7 = fadd <4 x float> %s6, %v7
  %s8 = fadd <4 x float> %s7, %v8
  %s9 = fadd <4 x float> %s8, %v9
  %s10 = fadd <4 x float> %s9, %v10
  %s11 = fadd <4 x float> %s10, %v11
  %s12 = fadd <4 x float> %s11, %v12
  %s13 = fadd <4 x float> %s12, %v13
  %s14 = fadd <4 x float> %s13, %v14
  %s15 = fadd <4 x float> %s14, %v15
  %s16 = fadd <4 x float> %s15, %v16
  %s17 = fadd <4 x float> %s16, %v17
  ret <4 x float> %s17
}
