; What follows an inner loop that may never end is not sure to happen.

; RUN: -passes=loop-idiom,licm
; CHECK-LABEL: @fills(
; CHECK-NOT: memset
; CHECK: store i8 0
define void @fills(ptr %p, i1 %spins) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i8, ptr %p, i64 %i
  store i8 0, ptr %at
  br label %inner
inner:
  br i1 %spins, label %inner, label %latch
latch:
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, 1000
  br i1 %done, label %exit, label %outer
exit:
  ret void
}

; CHECK-LABEL: @waits(
; CHECK: load atomic
; CHECK: udiv
define void @waits(ptr %flag, ptr %out, i32 %a, i32 %b) mustprogress {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br label %inner
inner:
  %seen = load atomic i8, ptr %flag monotonic, align 1
  %is_clear = icmp eq i8 %seen, 0
  br i1 %is_clear, label %inner, label %latch
latch:
  %quotient = udiv i32 %a, %b
  %next = add i32 %i, %quotient
  store i32 %next, ptr %out
  %done = icmp ugt i32 %next, 1000
  br i1 %done, label %exit, label %outer
exit:
  ret void
}

; With an odd limit the counter would wrap, but only if it gets that far.
; RUN: -passes=indvars
; CHECK-LABEL: @counts(
; CHECK: exit:
; CHECK-NEXT: phi i32 [ %next, %latch ]
define i32 @counts(i32 %limit, i32 %trap) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %spins = icmp eq i32 %i, %trap
  br label %inner
inner:
  br i1 %spins, label %inner, label %latch
latch:
  %next = add nuw i32 %i, 2
  %done = icmp eq i32 %next, %limit
  br i1 %done, label %exit, label %outer
exit:
  ret i32 %next
}
