; RUN: -passes=loop-rotate
; CHECK: entry:
; CHECK-NEXT: icmp slt i32 0, %n
; CHECK: body:
; CHECK-NEXT: phi i32 [ 0, %entry ], [ %next, %body ]
; CHECK: icmp slt i32 %next, %n
; CHECK-NEXT: label %body, label %exit, !llvm.loop
; CHECK: exit:
; CHECK-NEXT: phi i32 [ %next, %body ], [ 0, %entry ]

; RUN: -passes='loop-rotate<no-header-duplication>'
; CHECK: icmp slt i32 %i, %n
; CHECK-NOT: icmp

declare void @use(i32)

define i32 @count(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  br label %test, !llvm.loop !0
exit:
  ret i32 %i
}

!0 = distinct !{!0}
