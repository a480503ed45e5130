; Old front ends ask for protection by the module's flags alone. The object claims it, so the code must have it.
; RUN: -mtriple=aarch64

; CHECK-LABEL: leaf:
; CHECK: bti c
define void @leaf() {
  ret void
}

; CHECK-LABEL: calls:
; CHECK: pacibsp
define void @calls(ptr %callee) {
  call void %callee()
  ret void
}

; CHECK-LABEL: exempt:
; CHECK-NOT: {{bti|pac}}
; CHECK: ret
define void @exempt(ptr %callee) "branch-target-enforcement"="false" "sign-return-address"="none" {
  call void %callee()
  ret void
}

!llvm.module.flags = !{!0, !1, !2}
!0 = !{i32 1, !"branch-target-enforcement", i32 1}
!1 = !{i32 1, !"sign-return-address", i32 1}
!2 = !{i32 1, !"sign-return-address-with-bkey", i32 1}
