; RUN: -passes=deadargelim
; CHECK: define internal void @counts(i32 %n)
; CHECK: call void @counts(i32 %less)
; CHECK-NEXT: ret void
; CHECK: define internal void @variadic()
; CHECK: define void @public(i32 %unread)
; CHECK: define weak void @replaceable(i32 noundef %unread)
; CHECK: define internal void @escapes(i32 %unread)
; CHECK-LABEL: define void @caller(
; CHECK: call void @counts(i32 %x)
; CHECK-NEXT: call void @variadic()
; CHECK-NEXT: call void @public(i32 poison)
; CHECK-NEXT: call void @replaceable(i32 noundef %x)

; RUN: -passes=argpromotion
; CHECK: define internal i32 @sum(i32 [[FIRST:%.*]], i32 [[SECOND:%.*]])
; CHECK-NEXT: add i32 [[FIRST]], [[SECOND]]
; CHECK: define internal i32 @after_write(ptr %p, ptr %q)
; CHECK: define internal i32 @perhaps(ptr %p, i1 %wanted)
; CHECK: define internal i32 @perhaps_of_slot(i32
; CHECK: define internal void @result_second(ptr %p, ptr sret(i32) %result)
; CHECK-LABEL: define void @caller(
; CHECK: load i32, ptr %p
; CHECK: load i32
; CHECK-NEXT: call i32 @sum(i32

@address = global ptr @escapes

define internal i32 @counts(i32 %passed_on, i32 %n) {
  %less = sub i32 %n, 1
  %r = call i32 @counts(i32 %passed_on, i32 %less)
  ret i32 %r
}

define internal void @variadic(...) {
  ret void
}

define void @public(i32 noundef %unread) {
  ret void
}

define weak void @replaceable(i32 noundef %unread) {
  ret void
}

define internal void @escapes(i32 %unread) {
  ret void
}

define internal i32 @sum(ptr %p) {
  %q = getelementptr i32, ptr %p, i64 1
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %sum = add i32 %a, %b
  ret i32 %sum
}

define internal i32 @after_write(ptr %p, ptr %q) {
  store i32 0, ptr %q
  %a = load i32, ptr %p
  ret i32 %a
}

define internal i32 @perhaps(ptr %p, i1 %wanted) {
  br i1 %wanted, label %read, label %done
read:
  %a = load i32, ptr %p
  ret i32 %a
done:
  ret i32 0
}

define internal i32 @perhaps_of_slot(ptr %p, i1 %wanted) {
  br i1 %wanted, label %read, label %done
read:
  %a = load i32, ptr %p
  ret i32 %a
done:
  ret i32 0
}

define internal void @result_second(ptr %p, ptr sret(i32) %result) {
  %q = getelementptr i32, ptr %p, i64 1
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %sum = add i32 %a, %b
  store i32 %sum, ptr %result
  ret void
}

define void @caller(i32 %x, ptr %p, i1 %wanted) {
  %slot = alloca i32
  call i32 @counts(i32 1, i32 %x)
  call void (...) @variadic(i32 %x)
  call void @public(i32 noundef %x)
  call void @replaceable(i32 noundef %x)
  call i32 @sum(ptr %p)
  call i32 @after_write(ptr %p, ptr %p)
  call i32 @perhaps(ptr %p, i1 %wanted)
  call i32 @perhaps_of_slot(ptr %slot, i1 %wanted)
  call void @result_second(ptr %p, ptr sret(i32) %slot)
  ret void
}
