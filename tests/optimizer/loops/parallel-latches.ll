; A common latch keeps the promises that all the old ones made, and no others.
; RUN: -passes=loop-simplify
; CHECK: br label %head, !llvm.loop
; CHECK-NOT: parallel_accesses
; CHECK: llvm.loop.mustprogress
; CHECK-NOT: parallel_accesses
define void @f(ptr %p, i32 %way) {
entry:
  br label %head
head:
  store i32 0, ptr %p, !llvm.access.group !4
  switch i32 %way, label %exit [ i32 1, label %serial
                                 i32 5, label %parallel ]
serial:
  br label %head, !llvm.loop !0
parallel:
  br label %head, !llvm.loop !1
exit:
  ret void
}

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2, !3}
!2 = !{!"llvm.loop.mustprogress"}
!3 = !{!"llvm.loop.parallel_accesses", !4}
!4 = distinct !{}
