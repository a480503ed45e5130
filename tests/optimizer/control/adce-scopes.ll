; A scope is of use only if one access is in it and another excludes it.

; RUN: -passes=adce
; CHECK-LABEL: @scopes(
; CHECK-NEXT: store i32 0
; CHECK-NEXT: call void @llvm.experimental.noalias.scope.decl
; CHECK-NEXT: store i32 1
; CHECK-NEXT: store i32 2
; CHECK-NEXT: store i32 3
define void @scopes(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  store i32 0, ptr %p, !alias.scope !2
  call void @llvm.experimental.noalias.scope.decl(metadata !4)
  store i32 1, ptr %p, !alias.scope !4
  store i32 2, ptr %q, !noalias !4
  call void @llvm.experimental.noalias.scope.decl(metadata !6)
  store i32 3, ptr %q, !noalias !6
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
!3 = distinct !{!3, !0}
!4 = !{!3}
!5 = distinct !{!5, !0}
!6 = !{!5}
