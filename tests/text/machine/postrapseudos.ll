; RUN: -O3

; CHECK-LABEL: narrow:
; CHECK: movl %esi, %eax
define i32 @narrow(i32 %first, i32 %second) {
  ret i32 %second
}

; CHECK-LABEL: legacy:
; CHECK: {{[^v]}}movaps %xmm1, %xmm0
define double @legacy(double %first, double %second) {
  ret double %second
}

; CHECK-LABEL: with_avx:
; CHECK: vmovaps %xmm1, %xmm0
define double @with_avx(double %first, double %second) "target-features"="+avx" {
  ret double %second
}

; CHECK-LABEL: in_place:
; CHECK-NOT: mov
; CHECK: retq
define double @in_place(double %first) {
  ret double %first
}
