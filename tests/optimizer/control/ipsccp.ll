; RUN: -passes=ipsccp
@mode = internal global i32 4
@seen = internal global i32 4
declare void @keep(ptr)

; CHECK: define internal range(i32 8, 13) i32 @scaled(i32 range(i32 2, 4) %x, i32 %factor)
; CHECK: mul nuw nsw i32 %x, 4
define internal i32 @scaled(i32 %x, i32 %factor) {
  %r = mul i32 %x, %factor
  ret i32 %r
}

define internal {i32, i1} @pair(i32 %x) {
  %first = insertvalue {i32, i1} poison, i32 %x, 0
  %both = insertvalue {i32, i1} %first, i1 true, 1
  ret {i32, i1} %both
}

; CHECK-LABEL: @escapes(
; CHECK: ret i32 %x
define internal i32 @escapes(i32 %x) {
  ret i32 %x
}

define linkonce_odr i32 @replaceable() {
  ret i32 1
}

; CHECK-LABEL: @caller(
; CHECK: store i1 true, ptr %p
; CHECK: store i1 true, ptr %p
; CHECK: store i32 %unknown, ptr %p
; CHECK: store i32 %exposed, ptr %p
define void @caller(ptr %p, i32 %any) {
  store i32 4, ptr @mode
  %factor = load i32, ptr @mode
  %a = call i32 @scaled(i32 2, i32 %factor)
  %b = call i32 @scaled(i32 3, i32 4)
  %small = icmp ult i32 %b, 13
  store i1 %small, ptr %p
  %pair = call {i32, i1} @pair(i32 %any)
  %flag = extractvalue {i32, i1} %pair, 1
  store i1 %flag, ptr %p
  call i32 @escapes(i32 1)
  call void @keep(ptr @escapes)
  %unknown = call i32 @replaceable()
  store i32 %unknown, ptr %p
  call void @keep(ptr @seen)
  %exposed = load i32, ptr @seen
  store i32 %exposed, ptr %p
  ret void
}
