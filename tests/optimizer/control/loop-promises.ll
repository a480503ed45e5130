; What one back edge promises does not pass to another. In the first functions, a cycle may spin for ever.

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

; RUN: -passes=simplifycfg,loop-deletion,simplifycfg
; CHECK-LABEL: @joined_branches(
; CHECK: br i1
; CHECK: ret void
define void @joined_branches(i1 %spins, i1 %repeats) {
entry:
  br label %head
head:
  br i1 %spins, label %head, label %latch
latch:
  br i1 %repeats, label %head, label %exit, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @absorbed_dispatch(
; CHECK: {{br i1|switch}}
; CHECK: ret void
define void @absorbed_dispatch(i32 %way) {
entry:
  br label %head
head:
  %spins = icmp eq i32 %way, 1
  br i1 %spins, label %head, label %latch
latch:
  %repeats = icmp eq i32 %way, 5
  br i1 %repeats, label %head, label %exit, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @selected_arms(
; CHECK: br i1
; CHECK: ret void
define void @selected_arms(i32 %start, i1 %steps) {
entry:
  br label %head
head:
  %i = phi i32 [ %start, %entry ], [ %i, %body ], [ %next, %latch ]
  %done = icmp eq i32 %i, 0
  br i1 %done, label %exit, label %body
body:
  br i1 %steps, label %latch, label %head
latch:
  %next = mul i32 %i, %i
  br label %head, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @equal_arms(
; CHECK: {{br i1|switch}}
; CHECK: ret void
define void @equal_arms(i32 %way) {
entry:
  br label %head
head:
  switch i32 %way, label %exit [ i32 1, label %latch
                                 i32 5, label %spinning ]
latch:
  br label %head, !llvm.loop !0
spinning:
  br label %head
exit:
  ret void
}

; CHECK-LABEL: @empty_inner_latch(
; CHECK: br i1
; CHECK: ret void
define void @empty_inner_latch(i1 %spins, i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next, %inner ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %n
  br i1 %done, label %exit, label %inner
inner:
  br i1 %spins, label %spinning, label %outer, !llvm.loop !0
spinning:
  br label %inner
exit:
  ret void
}

; Both back edges promise, as with `continue`, so the loop goes.
; CHECK-LABEL: @continued(
; CHECK-NOT: {{br i1|switch}}
; CHECK: ret void
define void @continued(i32 %way) {
entry:
  br label %head
head:
  %continues = icmp eq i32 %way, 1
  br i1 %continues, label %head, label %latch, !llvm.loop !0
latch:
  %repeats = icmp eq i32 %way, 5
  br i1 %repeats, label %head, label %exit, !llvm.loop !0
exit:
  ret void
}
