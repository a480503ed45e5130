; RUN: -O3 -mtriple=aarch64 -mcpu=neoverse-n2 -aarch64-enable-mcr
; CHECK-LABEL: balanced:
; CHECK: fadd [[FIRST:d\d+]], d1, d0
; CHECK-NEXT: fadd [[SECOND:d\d+]], d3, d2
; CHECK-NEXT: fadd d0, [[SECOND]], [[FIRST]]
; CHECK-LABEL: strict:
; CHECK: fadd d0, d0, d1
; CHECK-NEXT: fadd d0, d0, d2
; CHECK-NEXT: fadd d0, d0, d3
; CHECK-LABEL: late_term:
; CHECK: udiv [[QUOTIENT:x\d+]]
; CHECK-NEXT: eor [[REST:x\d+]], x3, x2
; CHECK-NEXT: eor x0, [[QUOTIENT]], [[REST]]
; CHECK-LABEL: shared_product:
; CHECK: fmul
; CHECK: fmadd
; CHECK-LABEL: strict_product:
; CHECK-NOT: fmadd
; CHECK-LABEL: late_addend:
; CHECK-NOT: fmadd

; RUN: -O3 -mcpu=znver3 -x86-machine-combiner
; CHECK-LABEL: balanced:
; CHECK: vaddsd %xmm2, %xmm3
; CHECK-LABEL: strict:
; CHECK: vaddsd %xmm2, %xmm0
; CHECK-LABEL: shared_product:
; CHECK: vfmadd
; CHECK-LABEL: strict_product:
; CHECK-NOT: vfmadd

; RUN: -O3 -mcpu=sandybridge -x86-machine-combiner
; CHECK-NOT: vfmadd

define double @balanced(double %a, double %b, double %c, double %d) {
  %1 = fadd reassoc nsz double %a, %b
  %2 = fadd reassoc nsz double %1, %c
  %3 = fadd reassoc nsz double %2, %d
  ret double %3
}

define double @strict(double %a, double %b, double %c, double %d) {
  %1 = fadd reassoc nsz double %a, %b
  %2 = fadd nsz double %1, %c
  %3 = fadd reassoc nsz double %2, %d
  ret double %3
}

define i64 @late_term(i64 %a, i64 %b, i64 %c, i64 %d) {
  %quotient = udiv i64 %a, %b
  %1 = xor i64 %quotient, %c
  %2 = xor i64 %1, %d
  ret i64 %2
}

define double @shared_product(double %a, double %b, double %c, ptr %out) {
  %product = fmul contract double %a, %b
  store double %product, ptr %out
  %sum = fadd contract double %product, %c
  ret double %sum
}

define double @strict_product(double %a, double %b, double %c, ptr %out) {
  %product = fmul double %a, %b
  store double %product, ptr %out
  %sum = fadd contract double %product, %c
  ret double %sum
}

define double @late_addend(double %a, double %b, double %c, ptr %out) {
  %product = fmul contract double %a, %b
  store double %product, ptr %out
  %quotient = fdiv double %a, %c
  %sum = fadd contract double %product, %quotient
  ret double %sum
}
