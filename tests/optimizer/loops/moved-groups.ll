; A load that is copied to the end of the iteration before leaves its access group.
; RUN: -passes=gvn

; CHECK-LABEL: @reloads(
; CHECK: call void @change(
; CHECK-NOT: access.group
; CHECK: ret void
declare void @change(ptr)

define void @reloads(ptr %p, ptr noalias %out, i64 %n) {
entry:
  store i32 0, ptr %p
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %again ]
  %value = load i32, ptr %p, !llvm.access.group !0
  store volatile i32 %value, ptr %out
  %next = add i64 %i, 1
  %goes_on = icmp ult i64 %next, %n
  br i1 %goes_on, label %again, label %end
again:
  call void @change(ptr %p)
  br label %loop
end:
  ret void
}

!0 = distinct !{}
