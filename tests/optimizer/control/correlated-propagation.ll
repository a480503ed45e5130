; RUN: -passes=correlated-propagation
declare void @use(...)

; CHECK-LABEL: @within(
; CHECK: add nuw nsw i64 %x, 1
; CHECK: udiv i8
; CHECK: lshr i64 %x, 2
; CHECK: @use(i1 true, i64 %sum, i64 %quotient, i64 %shifted, i64 %x, i64 %x)
; CHECK: outside:
; CHECK-NEXT: sdiv i64 %x, 7
define i64 @within(i64 %x) {
entry:
  %small = icmp ult i64 %x, 100
  br i1 %small, label %inside, label %outside
inside:
  %positive = icmp sgt i64 %x, -1
  %sum = add i64 %x, 1
  %quotient = sdiv i64 %x, 7
  %shifted = ashr i64 %x, 2
  %masked = and i64 %x, 127
  %least = call i64 @llvm.umin.i64(i64 %x, i64 500)
  call void (...) @use(i1 %positive, i64 %sum, i64 %quotient, i64 %shifted, i64 %masked, i64 %least)
  ret i64 0
outside:
  %any = sdiv i64 %x, 7
  ret i64 %any
}

; CHECK-LABEL: @accessed(
; CHECK: @use(i1 %before)
; CHECK: ret i1 false
define i1 @accessed(ptr %p) {
  %before = icmp eq ptr %p, null
  call void (...) @use(i1 %before)
  store i32 0, ptr %p
  %after = icmp eq ptr %p, null
  ret i1 %after
}

; CHECK-LABEL: @assumed(
; CHECK: call void @llvm.assume(i1 %small)
; CHECK: ret i1 true
define i1 @assumed(i32 %x) {
  %small = icmp ult i32 %x, 8
  call void @llvm.assume(i1 %small)
  %medium = icmp ult i32 %x, 9
  ret i1 %medium
}

; CHECK-LABEL: @cases(
; CHECK: switch
; CHECK-NEXT: i32 0, label %a
; CHECK-NEXT: i32 1, label %b
; CHECK-NEXT: ]
; CHECK: unreachable
define i32 @cases(i32 %x) {
entry:
  %small = icmp ult i32 %x, 2
  br i1 %small, label %pick, label %other
pick:
  switch i32 %x, label %other [i32 0, label %a  i32 1, label %b  i32 2, label %a]
a:
  ret i32 5
b:
  ret i32 6
other:
  ret i32 7
}

; CHECK-LABEL: @common_value(
; CHECK: ret ptr %p
define ptr @common_value(ptr %p) {
entry:
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %done, label %work
work:
  call void (...) @use()
  br label %done
done:
  %r = phi ptr [null, %entry], [%p, %work]
  ret ptr %r
}
