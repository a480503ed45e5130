; RUN: -O3 -filetype=null -print-after=loop-reduce

; No address scales by 28, so a variable with that step takes the place of the product.
; CHECK-LABEL: @long_stride(
; CHECK: loop:
; CHECK-NOT: {{mul|x i32}}
; CHECK: {{add|getelementptr}} {{.*}} 28
define void @long_stride(ptr %base, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %field = getelementptr [7 x i32], ptr %base, i64 %i
  store i32 0, ptr %field
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @column(
; CHECK: loop:
; CHECK-NOT: mul
; CHECK: ret void
define void @column(ptr %base, i64 %stride) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %offset = mul i64 %i, %stride
  %cell = getelementptr double, ptr %base, i64 %offset
  store double 0.0, ptr %cell
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 100
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @two_counters(
; CHECK: phi
; CHECK-NOT: phi
; CHECK: ret void
define void @two_counters(ptr %to, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %j = phi i64 [ 0, %entry ], [ %j.next, %loop ]
  %place = getelementptr i64, ptr %to, i64 %i
  store i64 %i, ptr %place
  %i.next = add i64 %i, 1
  %j.next = add i64 %j, 1
  %done = icmp eq i64 %j.next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @only_counts(
; CHECK: [[LEFT:%[\w.]+]] = phi i32 [ %count, %entry ]
; CHECK: [[NEXT:%[\w.]+]] = add i32 [[LEFT]], -1
; CHECK-NEXT: icmp eq i32 [[NEXT]], 0
define void @only_counts(i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work()
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The old value is made again behind the loop, and so need not outlive the increment.
; CHECK-LABEL: @old_value(
; CHECK: [[NEXT:%[\w.]+]] = getelementptr i8, ptr %cursor, i64 1
; CHECK: exit:
; CHECK-NEXT: getelementptr i8, ptr [[NEXT]], i64 -1
define ptr @old_value(ptr %text) {
entry:
  br label %loop
loop:
  %cursor = phi ptr [ %text, %entry ], [ %next, %loop ]
  %byte = load i8, ptr %cursor
  %next = getelementptr i8, ptr %cursor, i64 1
  %done = icmp eq i8 %byte, 0
  br i1 %done, label %exit, label %loop
exit:
  ret ptr %cursor
}

; One index serves three arrays, where pointers would take three additions.
; CHECK-LABEL: @shared_index(
; CHECK: %i = phi i64 [ 0, %entry ]
; CHECK-NOT: phi
; CHECK: icmp eq i64 {{.*}}, %count
define void @shared_index(ptr %a, ptr %b, ptr %c, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %pa = getelementptr i32, ptr %a, i64 %i
  %pb = getelementptr i32, ptr %b, i64 %i
  %pc = getelementptr i32, ptr %c, i64 %i
  %x = load i32, ptr %pa
  %y = load i32, ptr %pb
  %sum = add i32 %x, %y
  store i32 %sum, ptr %pc
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @work()
