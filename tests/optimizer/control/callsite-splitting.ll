; RUN: -passes=callsite-splitting
define i32 @callee(ptr %p, i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: @caller(
; CHECK: call i32 @callee(ptr null, i32 %x)
; CHECK: call i32 @callee(ptr nonnull %p, i32 1)
; CHECK: phi i32
define i32 @caller(ptr %p, i32 %x) {
entry:
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %call, label %second
second:
  %is_one = icmp eq i32 %x, 1
  br i1 %is_one, label %call, label %done
call:
  %r = call i32 @callee(ptr %p, i32 %x)
  ret i32 %r
done:
  ret i32 0
}
