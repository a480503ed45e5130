; Room for patches and the call of `__fentry__` come only where an attribute asks for them.
; RUN: -O2
; CHECK-LABEL: patchable:
; CHECK: nop
; CHECK-LABEL: hooked:
; CHECK: __fentry__
; CHECK-LABEL: declined:
; CHECK-NOT: {{nop|__fentry__}}
define void @patchable() "patchable-function-entry"="2" {
  ret void
}

define void @hooked() "fentry-call"="true" {
  ret void
}

define void @declined() "patchable-function-entry"="0" "fentry-call"="false" {
  ret void
}
