; A function with `optnone` keeps its parameters and its instructions. Its calls follow the signatures of their callees.

; RUN: -O3
; CHECK-LABEL: i32 @unoptimized(i32 %x, i32 %unused)
; CHECK-NEXT: %slot = alloca i32
; CHECK-NEXT: store i32 %x, ptr %slot
; CHECK-NEXT: %loaded = load i32, ptr %slot
; CHECK-NEXT: %same = add i32 %loaded, 0
; CHECK-NEXT: %dead = mul i32 %x, %x
; CHECK-NEXT: br label %next
; CHECK: ret i32 %same
; CHECK-LABEL: i32 @callee(i32 %x)
; CHECK: @unoptimized(i32 %x, i32 1)
; CHECK-LABEL: i32 @caller(i32 %x)
; CHECK-NEXT: %seven = load i32, ptr @never_written
; CHECK-NEXT: @callee(i32 %x)
; CHECK-NEXT: %s = add i32 %r, %seven
@never_written = internal global i32 7

define internal i32 @unoptimized(i32 %x, i32 %unused) noinline optnone {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %loaded = load i32, ptr %slot
  %same = add i32 %loaded, 0
  %dead = mul i32 %x, %x
  br label %next
next:
  ret i32 %same
}

define internal i32 @callee(i32 %x, i32 %unused) noinline {
  %r = call i32 @unoptimized(i32 %x, i32 1)
  ret i32 %r
}

define i32 @caller(i32 %x) noinline optnone {
  %seven = load i32, ptr @never_written
  %r = call i32 @callee(i32 %x, i32 %seven)
  %s = add i32 %r, %seven
  ret i32 %s
}
