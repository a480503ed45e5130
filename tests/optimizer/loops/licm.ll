; RUN: -passes=licm

@total = global i32 0
declare void @may_leave() memory(none)

; CHECK-LABEL: @hoists(
; CHECK: load i32, ptr %p
; CHECK-NEXT: udiv
; CHECK: loop:
; CHECK: load i32, ptr %q
; CHECK: call void @may_leave
; CHECK-NEXT: sdiv
; CHECK: exit:
; CHECK-NEXT: mul i64
define i64 @hoists(ptr noalias %p, ptr %q, ptr %out, i32 %d) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %fixed = load i32, ptr %p
  %sure = udiv i32 %fixed, %d
  %clobbered = load i32, ptr %q
  call void @may_leave()
  %unsure = sdiv i32 %sure, %d
  %sum = add i32 %unsure, %clobbered
  %address = getelementptr i32, ptr %out, i64 %i
  store i32 %sum, ptr %address
  %late = mul i64 %i, %i
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %late
}

; CHECK-LABEL: @promotes(
; CHECK: load i32, ptr @total
; CHECK: loop:
; CHECK-NOT: @total
; CHECK: exit:
; CHECK-NEXT: store i32 %new, ptr @total
define void @promotes() {
entry:
  br label %loop
loop:
  %old = load i32, ptr @total
  %new = add i32 %old, 3
  store i32 %new, ptr @total
  %more = icmp ult i32 %new, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Another thread could notice a store that the program does not make.
; CHECK-LABEL: @keeps_a_conditional_store(
; CHECK: load i32, ptr @total
; CHECK: then:
; CHECK-NEXT: add
; CHECK-NEXT: store
; CHECK: exit:
; CHECK-NEXT: ret
define void @keeps_a_conditional_store(i1 %c, i1 %more) {
entry:
  br label %loop
loop:
  br i1 %c, label %then, label %latch
then:
  %old = load i32, ptr @total
  %new = add i32 %old, 3
  store i32 %new, ptr @total
  br label %latch
latch:
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keeps_a_store_before_an_exception(
; CHECK: loop:
; CHECK: store i32 %i, ptr @total
; CHECK-NEXT: call void @may_leave
define void @keeps_a_store_before_an_exception(i1 %more) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr @total
  call void @may_leave()
  %next = add i32 %i, 1
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
