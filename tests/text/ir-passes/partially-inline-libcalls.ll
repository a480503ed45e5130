; RUN: -O3

; CHECK-LABEL: sets_errno:
; CHECK: sqrtsd
; CHECK: {{(call|jmp).*sqrt}}
define double @sets_errno(double %x) {
  %root = call double @sqrt(double %x)
  ret double %root
}

; CHECK-LABEL: not_builtin:
; CHECK-NOT: sqrtsd
; CHECK: {{call.*sqrt}}
define double @not_builtin(double %x) {
  %root = call double @sqrt(double %x) nobuiltin
  ret double %root
}

declare double @sqrt(double)
