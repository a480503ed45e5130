; RUN: -passes=loop-idiom

; CHECK-LABEL: @fills_records(
; CHECK: call void @llvm.memset.p0.i64(ptr align 4 %p, i8 -1, i64 800, i1 false)
; CHECK-NOT: store
define void @fills_records(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %second = getelementptr { i32, i32 }, ptr %p, i64 %i, i32 1
  store i32 -1, ptr %second
  %first = getelementptr { i32, i32 }, ptr %p, i64 %i, i32 0
  store i32 -1, ptr %first
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @copies(
; CHECK: call void @llvm.memcpy.p0.p0.i64(ptr align 1 %p, ptr align 1 %q, i64 %n, i1 false)
; CHECK-NOT: store
define void @copies(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i8, ptr %q, i64 %i
  %to = getelementptr i8, ptr %p, i64 %i
  %byte = load i8, ptr %from
  store i8 %byte, ptr %to
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @shifts_down(
; CHECK: call void @llvm.memmove
define void @shifts_down(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %from = getelementptr i8, ptr %p, i64 %next
  %to = getelementptr i8, ptr %p, i64 %i
  %byte = load i8, ptr %from
  store i8 %byte, ptr %to
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @repeats_the_first_byte(
; CHECK-NOT: call
; CHECK: store
define void @repeats_the_first_byte(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %from = getelementptr i8, ptr %p, i64 %i
  %to = getelementptr i8, ptr %p, i64 %next
  %byte = load i8, ptr %from
  store i8 %byte, ptr %to
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
