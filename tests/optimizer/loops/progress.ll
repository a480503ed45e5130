; Each function may spin for ever, in a cycle that does not promise to end.

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

; RUN: -passes=loop-deletion
; CHECK-LABEL: @two_latches(
; CHECK: switch
; CHECK: ret void
define void @two_latches(i32 %way) {
entry:
  br label %head
head:
  %i = phi i32 [ %way, %entry ], [ %a, %promising ], [ %b, %spinning ]
  switch i32 %i, label %exit [ i32 0, label %promising
                               i32 8, label %spinning ]
promising:
  %a = udiv i32 7, %way
  br label %head, !llvm.loop !0
spinning:
  %b = udiv i32 64, %way
  br label %head
exit:
  ret void
}

; RUN: -passes=simplifycfg,loop-deletion
; CHECK-LABEL: @empty_outer_latch(
; CHECK: br i1
; CHECK: ret void
define void @empty_outer_latch(i1 %spins, i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %n
  br i1 %done, label %exit, label %inner
inner:
  br i1 %spins, label %inner, label %latch
latch:
  br label %outer, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @folded_inner_latch(
; CHECK: br i1
; CHECK: ret void
define void @folded_inner_latch(i32 %start) {
entry:
  br label %outer
outer:
  %i = phi i32 [ %start, %entry ], [ %next, %inner ]
  %done = icmp eq i32 %i, 1
  br i1 %done, label %exit, label %inner
inner:
  %next = mul i32 %i, %i
  br i1 false, label %inner, label %outer, !llvm.loop !0
exit:
  ret void
}
