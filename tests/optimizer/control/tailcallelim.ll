; RUN: -passes=tailcallelim
declare void @effect()
declare void @keep(ptr)
declare void @read(ptr captures(none))

; CHECK-LABEL: @marks(
; CHECK: {{^ *}}call void @read(ptr %slot)
; CHECK-NEXT: tail call void @effect()
; CHECK-NEXT: {{^ *}}call void @keep(ptr %slot)
; CHECK-NEXT: {{^ *}}call void @effect()
define void @marks() {
  %slot = alloca i32
  call void @read(ptr %slot)
  call void @effect()
  call void @keep(ptr %slot)
  call void @effect()
  ret void
}

; CHECK-LABEL: @escaped_last_time(
; CHECK-NOT: tail call
define void @escaped_last_time() {
entry:
  %slot = alloca i32
  br label %loop
loop:
  call void @effect()
  call void @keep(ptr %slot)
  br label %loop
}

; CHECK-LABEL: @factorial(
; CHECK: [[PRODUCT:%.*]] = phi i32 [ 1, %{{.*}} ], [ %product, %again ]
; CHECK-NOT: call
; CHECK: %product = mul i32 {{.*}}[[PRODUCT]]
define i32 @factorial(i32 %n) {
entry:
  %is_last = icmp slt i32 %n, 2
  br i1 %is_last, label %done, label %again
again:
  %less = add i32 %n, -1
  %rest = call i32 @factorial(i32 %less)
  %product = mul nsw i32 %n, %rest
  br label %done
done:
  %r = phi i32 [1, %entry], [%product, %again]
  ret i32 %r
}

; CHECK-LABEL: @not_associative(
; CHECK: tail call i32 @not_associative
define i32 @not_associative(i32 %n) {
entry:
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %done, label %again
again:
  %less = add i32 %n, -1
  %rest = call i32 @not_associative(i32 %less)
  %difference = sub i32 %n, %rest
  ret i32 %difference
done:
  ret i32 0
}

; CHECK-LABEL: @returns_in_next_block(
; CHECK-NOT: call
define i32 @returns_in_next_block(i32 %n) {
entry:
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %done, label %again
again:
  %less = add i32 %n, -1
  %rest = call i32 @returns_in_next_block(i32 %less)
  br label %exit
exit:
  ret i32 %rest
done:
  ret i32 3
}
