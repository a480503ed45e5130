; RUN: -passes='early-cse<memssa>'
declare void @use(...)
declare i32 @length(ptr) memory(argmem: read)

; CHECK-LABEL: @values(
; CHECK-NEXT: %a = add i32 %x, %y
; CHECK-NEXT: %c = icmp slt
; CHECK-NEXT: %e = getelementptr
; CHECK-NEXT: @use(i32 %a, i32 %a, i1 %c, i1 %c, ptr %e, ptr %e)
define void @values(i32 %x, i32 %y, ptr %p) {
  %a = add nsw i32 %x, %y
  %b = add i32 %y, %x
  %c = icmp slt i32 %x, %y
  %d = icmp sgt i32 %y, %x
  %e = getelementptr i32, ptr %p, i64 2
  %f = getelementptr i8, ptr %p, i64 8
  call void (...) @use(i32 %a, i32 %b, i1 %c, i1 %d, ptr %e, ptr %f)
  ret void
}

; CHECK-LABEL: @siblings(
; CHECK: %a = mul
; CHECK: %b = mul
define i32 @siblings(i1 %c, i32 %x) {
  br i1 %c, label %then, label %else
then:
  %a = mul i32 %x, %x
  ret i32 %a
else:
  %b = mul i32 %x, %x
  ret i32 %b
}

; CHECK-LABEL: @loads(
; CHECK: @use(i32 %a, i32 %a, i32 %d, i32 %m, i32 %m, i32 %o, i32 %v, i32 %w)
define void @loads(ptr noalias %p, ptr %q, ptr %r) {
  %a = load i32, ptr %p
  %m = call i32 @length(ptr %p)
  store i32 1, ptr %r
  store i32 2, ptr %q
  %b = load i32, ptr %p
  %d = load i32, ptr %r
  %n = call i32 @length(ptr %p)
  store i32 3, ptr %p
  %o = call i32 @length(ptr %p)
  %v = load volatile i32, ptr %p
  %w = load volatile i32, ptr %p
  call void (...) @use(i32 %a, i32 %b, i32 %d, i32 %m, i32 %n, i32 %o, i32 %v, i32 %w)
  ret void
}

; CHECK-LABEL: @stores(
; CHECK-NEXT: store i32 2, ptr %q
; CHECK-NEXT: ret
define void @stores(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  store i32 %a, ptr %p
  store i32 1, ptr %q
  store i32 2, ptr %q
  ret void
}

; RUN: -passes=early-cse
; CHECK-LABEL: @loads(
; CHECK: @use(i32 %a, i32 %b, i32 %d, i32 %m, i32 %n,
