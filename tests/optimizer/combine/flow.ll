; RUN: -passes=instcombine

declare void @use(i32)
declare i32 @personality(...)

; CHECK-LABEL: @shared_work(
; CHECK: [[CHOICE:%\w+]] = phi i32 [ %x, %left ], [ %y, %right ]
; CHECK-NEXT: mul i32 [[CHOICE]], 7
define i32 @shared_work(i1 %c, i32 %x, i32 %y) {
  br i1 %c, label %left, label %right
left:
  %first = mul nsw i32 %x, 7
  br label %join
right:
  %second = mul i32 %y, 7
  br label %join
join:
  %result = phi i32 [ %first, %left ], [ %second, %right ]
  ret i32 %result
}

; CHECK-LABEL: @records_the_branch(
; CHECK-NOT: phi
; CHECK: ret i1 %c
define i1 @records_the_branch(i1 %c) {
entry:
  br i1 %c, label %left, label %join
left:
  call void @use(i32 0)
  br label %join
join:
  %number = phi i32 [ 5, %left ], [ 0, %entry ]
  %result = icmp ne i32 %number, 0
  ret i1 %result
}

; CHECK-LABEL: @idle_counter(
; CHECK-NOT: phi
; CHECK: ret void
define void @idle_counter(i1 %c) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %count, 1
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @sinks(
; CHECK: %kept = load i32, ptr %p
; CHECK: icmp eq i32 %x, 0
; CHECK-NEXT: br i1 {{.*}}, label %done, label %rare, !prof
; CHECK: rare:
; CHECK-NEXT: %product = mul i32 %kept, %x
define void @sinks(ptr %p, i32 %x) {
  %kept = load i32, ptr %p
  %product = mul i32 %kept, %x
  call void @use(i32 0)
  %test = icmp ne i32 %x, 0
  br i1 %test, label %rare, label %done, !prof !0
rare:
  call void @use(i32 %product)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @invariant_stays_outside(
; CHECK: %outer = add i32 %x, 5
; CHECK: loop:
; CHECK: %sum = add i32 %outer, %i
define void @invariant_stays_outside(i32 %x, i1 %c) {
entry:
  %outer = add i32 %x, 5
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %sum = add i32 %outer, %i
  call void @use(i32 %sum)
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @cases(
; CHECK-NEXT: switch i8 %x, label %other [
; CHECK-NEXT: i8 7, label %done
define void @cases(i8 %x) {
  %wide = zext i8 %x to i32
  %moved = add i32 %wide, 3
  switch i32 %moved, label %other [ i32 10, label %done ]
other:
  call void @use(i32 0)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @resumes(
; CHECK: %pad = landingpad
; CHECK-NEXT: cleanup
; CHECK-NEXT: resume { ptr, i32 } %pad
define void @resumes() personality ptr @personality {
  invoke void @use(i32 0) to label %done unwind label %fails
fails:
  %pad = landingpad { ptr, i32 } cleanup
  %object = extractvalue { ptr, i32 } %pad, 0
  %kind = extractvalue { ptr, i32 } %pad, 1
  %half = insertvalue { ptr, i32 } poison, ptr %object, 0
  %whole = insertvalue { ptr, i32 } %half, i32 %kind, 1
  resume { ptr, i32 } %whole
done:
  ret void
}

; CHECK-LABEL: @previous_iteration(
; CHECK: %old = phi i32 [ undef, %entry ], [ %new, %join ]
; CHECK: %either = phi i32 [ %new, %fresh ], [ %old, %loop ]
; CHECK-NEXT: call void @use(i32 %either)
define void @previous_iteration() {
entry:
  br label %loop
loop:
  %old = phi i32 [ undef, %entry ], [ %new, %join ]
  %new = call i32 @next()
  %is_zero = icmp eq i32 %new, 0
  br i1 %is_zero, label %join, label %fresh
fresh:
  br label %join
join:
  %either = phi i32 [ %new, %fresh ], [ %old, %loop ]
  call void @use(i32 %either)
  br label %loop
}

declare noundef i32 @next()

; CHECK: !{!"branch_weights", i32 99, i32 1}
!0 = !{!"branch_weights", i32 1, i32 99}
