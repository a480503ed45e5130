; A branch for a store through a select leaves all slots in the entry block.

; RUN: -passes=sroa
; CHECK-LABEL: @late(
; CHECK: %late = alloca i32
; CHECK: br i1 %c
define i32 @late(i1 %c, ptr %p) {
  %a = alloca i32
  store i32 0, ptr %a
  %either = select i1 %c, ptr %a, ptr %p
  store i32 1, ptr %either
  %late = alloca i32
  call void @use(ptr %late)
  %r = load i32, ptr %a
  ret i32 %r
}

declare void @use(ptr)
