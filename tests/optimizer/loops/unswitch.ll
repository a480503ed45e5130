; RUN: -passes=simple-loop-unswitch
; CHECK-LABEL: @leaves_at_once(
; CHECK-NEXT: entry:
; CHECK-NEXT: br i1 %c,
; CHECK-NOT: br i1 %c,
; CHECK-LABEL: @chooses(
; CHECK: loop:
; CHECK: br i1 %c,

; RUN: -passes='simple-loop-unswitch<nontrivial>'
; CHECK-LABEL: @chooses(
; CHECK: [[FROZEN:%[0-9]+]] = freeze i1 %c
; CHECK-NEXT: br i1 [[FROZEN]],
; CHECK: call i1 @more()
; CHECK-NEXT: call void @use(i32 1)
; CHECK: call i1 @more()
; CHECK-NEXT: call void @use(i32 2)

declare i1 @more()
declare void @use(i32)

define void @leaves_at_once(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %exit, label %latch
latch:
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @chooses(i1 %c) {
entry:
  br label %loop
loop:
  %more = call i1 @more()
  br i1 %c, label %one, label %two
one:
  call void @use(i32 1)
  br label %latch
two:
  call void @use(i32 2)
  br label %latch
latch:
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
