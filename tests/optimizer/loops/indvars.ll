; RUN: -passes=indvars

declare void @use(i64)
declare void @fail() noreturn

; CHECK-LABEL: @widens(
; CHECK: loop:
; CHECK-NEXT: %indvars.iv = phi i64
; CHECK-NOT: sext
; CHECK: add nsw i64 %indvars.iv, -1
; CHECK-NOT: sext
; CHECK: icmp ne i64 %indvars.iv.next,
define void @widens(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %before = add nsw i32 %i, -1
  %wide = sext i32 %before to i64
  call void @use(i64 %wide)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @may_wrap(
; CHECK: phi i32
; CHECK-NEXT: zext i32 %i to i64
define void @may_wrap(i32 %start, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %wide = zext i32 %i to i64
  call void @use(i64 %wide)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The bounds check goes, the twin counter goes, and the sum is known afterwards.
; CHECK-LABEL: @checks(
; CHECK: loop:
; CHECK-NEXT: %i = phi
; CHECK-NEXT: br i1 true, label %latch
; CHECK: call void @use(i64 %i)
; CHECK: done:
; CHECK-NEXT: mul i64 %n, 3
define i64 @checks(i64 %n, i64 %length) {
entry:
  %fits = icmp ule i64 %n, %length
  %runs = icmp ne i64 %n, 0
  %both = and i1 %fits, %runs
  br i1 %both, label %loop, label %exit
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %twin = phi i64 [ 0, %entry ], [ %next_twin, %latch ]
  %sum = phi i64 [ 0, %entry ], [ %more_sum, %latch ]
  %inside = icmp ult i64 %i, %length
  br i1 %inside, label %latch, label %outside
latch:
  call void @use(i64 %twin)
  %next = add i64 %i, 1
  %next_twin = add i64 %twin, 1
  %more_sum = add i64 %sum, 3
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
outside:
  call void @fail()
  unreachable
done:
  ret i64 %more_sum
exit:
  ret i64 0
}

; With %n = 127 the loop goes on, since %j wraps. Only %i must not.
; CHECK-LABEL: @merged_with_wrapping(
; CHECK: icmp sle i8 %i, %n
declare void @observe(i8, i1)
define void @merged_with_wrapping(i8 range(i8 0, -128) %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next.i, %loop ]
  %j = phi i8 [ 0, %entry ], [ %next.j, %loop ]
  %next.i = add nsw i8 %i, 1
  %next.j = add i8 %j, 1
  %never = icmp eq i8 %j, %next.j
  call void @observe(i8 %next.i, i1 %never)
  %more = icmp sle i8 %j, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
