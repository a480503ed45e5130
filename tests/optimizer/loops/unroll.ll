; RUN: -passes=loop-unroll

declare void @use(i32)

; CHECK-LABEL: @nest(
; CHECK-NOT: phi
; CHECK: call void @use(i32 0)
; CHECK-NEXT: call void @use(i32 0)
; CHECK-NEXT: call void @use(i32 1)
; CHECK-NOT: call
define void @nest() {
entry:
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %next_i, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %next_j, %inner ]
  call void @use(i32 %j)
  %next_j = add i32 %j, 1
  %more_j = icmp ult i32 %next_j, %i
  br i1 %more_j, label %inner, label %latch
latch:
  %next_i = add i32 %i, 1
  %more_i = icmp ult i32 %next_i, 3
  br i1 %more_i, label %outer, label %exit
exit:
  ret void
}

; CHECK-LABEL: @at_run_time(
; CHECK: and i32 %{{[0-9]+}}, 7
; CHECK: add i32 %{{[0-9]+}}, 8
; CHECK: label %loop, label %{{.*}}, !llvm.loop
define void @at_run_time(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @for_size(
; CHECK: store
; CHECK-NOT: store
define void @for_size(ptr %p) optsize {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @asked(
; CHECK: call
; CHECK: call
; CHECK: call
; CHECK-NOT: call
define void @asked(i32 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @first_differs(
; CHECK: call void @use(i32 7)
; CHECK: loop:
; CHECK: select i1 false
; CHECK: llvm.loop.unroll.disable
define void @first_differs(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %is_first = icmp eq i32 %i, 0
  %value = select i1 %is_first, i32 7, i32 %i
  call void @use(i32 %value)
  %next = add nuw i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 3}
