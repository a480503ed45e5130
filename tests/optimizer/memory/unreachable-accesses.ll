; RUN: -passes=mem2reg
; RUN: -passes=sroa
; CHECK-LABEL: @stray(
; CHECK-NOT: alloca
; CHECK: ret i32 1
define i32 @stray() {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  %r = load i32, ptr %slot
  ret i32 %r
first:
  store i32 2, ptr %slot
  br label %second
second:
  %s = load i32, ptr %slot
  ret i32 %s
}
