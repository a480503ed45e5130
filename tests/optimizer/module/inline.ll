; RUN: -passes=inline -mtriple=x86_64

declare void @use(ptr)
declare void @work(i32)

define internal i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

; CHECK-NOT: @twice
; CHECK-LABEL: define i32 @straight(
; CHECK-NEXT: %y = shl i32 %a, 1
; CHECK-NEXT: ret i32 %y
define i32 @straight(i32 %a) {
  %r = call i32 @twice(i32 %a)
  ret i32 %r
}

define void @mostly_dead(i32 %mode) {
  %is_busy = icmp ne i32 %mode, 0
  br i1 %is_busy, label %busy, label %done
busy:
  call void @work(i32 1)
  call void @work(i32 2)
  call void @work(i32 3)
  call void @work(i32 4)
  call void @work(i32 5)
  call void @work(i32 6)
  call void @work(i32 7)
  call void @work(i32 8)
  br label %done
done:
  ret void
}

; A constant argument leaves nothing to pay for, and the dead block is not copied.
; CHECK-LABEL: define void @constant_argument(
; CHECK-NOT: call
; CHECK: call void @mostly_dead(i32 %mode)
; CHECK-NEXT: ret void
define void @constant_argument(i32 %mode) {
  call void @mostly_dead(i32 0)
  call void @mostly_dead(i32 %mode)
  ret void
}

define internal void @large_and_local() {
  call void @mostly_dead(i32 1)
  call void @mostly_dead(i32 2)
  call void @mostly_dead(i32 3)
  ret void
}

; CHECK-LABEL: define void @last_call(
; CHECK-NOT: @large_and_local
define void @last_call() {
  call void @large_and_local()
  ret void
}

define void @with_slot() {
  %slot = alloca i32
  call void @use(ptr %slot)
  tail call void @use(ptr null)
  ret void
}

; CHECK-LABEL: define void @in_loop(
; CHECK-NEXT: %slot = alloca i32
; CHECK: call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK-NOT: tail
; CHECK: call void @llvm.lifetime.end.p0(ptr %slot)
define void @in_loop(i1 %again) {
  br label %loop
loop:
  call void @with_slot()
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @copy(ptr noalias %to, ptr noalias %from) {
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

; CHECK-LABEL: define void @scopes(
; CHECK-NEXT: call void @llvm.experimental.noalias.scope.decl(metadata [[TO:![0-9]+]])
; CHECK-NEXT: call void @llvm.experimental.noalias.scope.decl(metadata [[FROM:![0-9]+]])
; CHECK-NEXT: load i32, ptr %b, align 4, !alias.scope {{![0-9]+}}, !noalias
; CHECK-NEXT: store i32 %value, ptr %a, align 4, !alias.scope {{![0-9]+}}, !noalias
define void @scopes(ptr %a, ptr %b) {
  call void @copy(ptr %a, ptr %b)
  ret void
}

define i32 @recursive(i32 %n) {
  %is_done = icmp eq i32 %n, 0
  br i1 %is_done, label %done, label %more
more:
  %less = sub i32 %n, 1
  %r = call i32 @recursive(i32 %less)
  ret i32 %r
done:
  ret i32 7
}

declare i32 @setjmp(ptr) returns_twice
declare void @llvm.va_start.p0(ptr)

define weak void @replaceable() {
  ret void
}

define void @forbidden() noinline {
  ret void
}

define void @needs_avx() "target-features"="+avx" {
  ret void
}

define void @jumps(ptr %buffer) {
  call i32 @setjmp(ptr %buffer)
  ret void
}

define void @variadic(ptr %list, ...) {
  call void @llvm.va_start.p0(ptr %list)
  ret void
}

define void @grows_stack(i64 %n) {
  %memory = alloca i8, i64 %n
  call void @use(ptr %memory)
  ret void
}

; CHECK-LABEL: define i32 @refused(
; CHECK-NEXT: call void @replaceable()
; CHECK-NEXT: call void @forbidden()
; CHECK-NEXT: call void @needs_avx()
; CHECK-NEXT: call void @jumps(
; CHECK-NEXT: @variadic(
; CHECK-NEXT: call void @grows_stack(
; CHECK-NEXT: call i32 @recursive(i32 5)
define i32 @refused(ptr %p, i64 %n) {
  call void @replaceable()
  call void @forbidden()
  call void @needs_avx()
  call void @jumps(ptr %p)
  call void (ptr, ...) @variadic(ptr %p, i32 1)
  call void @grows_stack(i64 %n)
  %r = call i32 @recursive(i32 5)
  ret i32 %r
}

define void @protected() sspstrong {
  ret void
}

; CHECK-LABEL: define void @has_more_features() [[MERGED:#[0-9]+]]
; CHECK-NEXT: ret void
; CHECK: attributes [[MERGED]] = { sspstrong "target-features"="+avx2" }
define void @has_more_features() ssp "target-features"="+avx2" {
  call void @needs_avx()
  call void @protected()
  ret void
}
