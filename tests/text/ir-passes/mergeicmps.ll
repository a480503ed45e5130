; RUN: -enable-pass=mergeicmps -filetype=null -print-after=mergeicmps
; RUN: -enable-pass=mergeicmps -filetype=null -print-after=mergeicmps -mtriple=aarch64

; CHECK-LABEL: @adjacent(
; CHECK-NOT: load
; CHECK: call i32 @memcmp(ptr %a, ptr %b, i64 8)
define i1 @adjacent(ptr dereferenceable(12) %a, ptr dereferenceable(12) %b) {
entry:
  %a0 = load i32, ptr %a
  %b0 = load i32, ptr %b
  %same0 = icmp eq i32 %a0, %b0
  br i1 %same0, label %second, label %exit
second:
  %pa = getelementptr i8, ptr %a, i64 4
  %pb = getelementptr i8, ptr %b, i64 4
  %a1 = load i32, ptr %pa
  %b1 = load i32, ptr %pb
  %same1 = icmp eq i32 %a1, %b1
  br label %exit
exit:
  %same = phi i1 [ false, %entry ], [ %same1, %second ]
  ret i1 %same
}

; CHECK-LABEL: @gap(
; CHECK-NOT: @memcmp
define i1 @gap(ptr dereferenceable(12) %a, ptr dereferenceable(12) %b) {
entry:
  %a0 = load i32, ptr %a
  %b0 = load i32, ptr %b
  %same0 = icmp eq i32 %a0, %b0
  br i1 %same0, label %second, label %exit
second:
  %pa = getelementptr i8, ptr %a, i64 8
  %pb = getelementptr i8, ptr %b, i64 8
  %a1 = load i32, ptr %pa
  %b1 = load i32, ptr %pb
  %same1 = icmp eq i32 %a1, %b1
  br label %exit
exit:
  %same = phi i1 [ false, %entry ], [ %same1, %second ]
  ret i1 %same
}

; CHECK-LABEL: @may_not_exist(
; CHECK-NOT: @memcmp
define i1 @may_not_exist(ptr dereferenceable(7) %a, ptr dereferenceable(7) %b) {
entry:
  %a0 = load i32, ptr %a
  %b0 = load i32, ptr %b
  %same0 = icmp eq i32 %a0, %b0
  br i1 %same0, label %second, label %exit
second:
  %pa = getelementptr i8, ptr %a, i64 4
  %pb = getelementptr i8, ptr %b, i64 4
  %a1 = load i32, ptr %pa
  %b1 = load i32, ptr %pb
  %same1 = icmp eq i32 %a1, %b1
  br label %exit
exit:
  %same = phi i1 [ false, %entry ], [ %same1, %second ]
  ret i1 %same
}

; CHECK-LABEL: @store_between(
; CHECK-NOT: @memcmp
define i1 @store_between(ptr dereferenceable(12) %a, ptr dereferenceable(12) %b) {
entry:
  %a0 = load i32, ptr %a
  %b0 = load i32, ptr %b
  %same0 = icmp eq i32 %a0, %b0
  br i1 %same0, label %second, label %exit
second:
  store i32 0, ptr %a
  %pa = getelementptr i8, ptr %a, i64 4
  %pb = getelementptr i8, ptr %b, i64 4
  %a1 = load i32, ptr %pa
  %b1 = load i32, ptr %pb
  %same1 = icmp eq i32 %a1, %b1
  br label %exit
exit:
  %same = phi i1 [ false, %entry ], [ %same1, %second ]
  ret i1 %same
}

; CHECK-LABEL: @other_answer(
; CHECK-NOT: @memcmp
define i1 @other_answer(ptr dereferenceable(12) %a, ptr dereferenceable(12) %b) {
entry:
  %a0 = load i32, ptr %a
  %b0 = load i32, ptr %b
  %same0 = icmp eq i32 %a0, %b0
  br i1 %same0, label %second, label %exit
second:
  %pa = getelementptr i8, ptr %a, i64 4
  %pb = getelementptr i8, ptr %b, i64 4
  %a1 = load i32, ptr %pa
  %b1 = load i32, ptr %pb
  %same1 = icmp eq i32 %a1, %b1
  br label %exit
exit:
  %same = phi i1 [ true, %entry ], [ %same1, %second ]
  ret i1 %same
}

; The call is expanded in turn.
; RUN: -enable-pass=mergeicmps
; CHECK-LABEL: adjacent:
; CHECK: cmpq
; CHECK-NOT: {{memcmp|cmpl|jne}}
; CHECK: ret
