; What held for the accesses of each slot does not for those of both.

; RUN: -passes=memcpyopt
; CHECK-LABEL: @merges(
; CHECK-NEXT: alloca
; CHECK-NOT: alloca
; CHECK-NOT: !invariant.group
; CHECK-NOT: !tbaa.struct
; CHECK: ret i64
define i64 @merges(ptr %out, i64 %x, i64 %y) {
  %a = alloca [2 x i64]
  %b = alloca [2 x i64]
  store i64 %x, ptr %a, !invariant.group !0
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
  store i64 %y, ptr %b, !invariant.group !0
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %b, i64 16, i1 false), !tbaa.struct !1
  %r = load i64, ptr %b, !invariant.group !0
  ret i64 %r
}

!0 = !{}
!1 = !{i64 0, i64 8, !2}
!2 = !{!3, !3, i64 0}
!3 = !{!"long", !4, i64 0}
!4 = !{!"root"}
