; RUN: -passes=dse
declare void @keep(ptr)
declare void @throws() memory(none)
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") memory(inaccessiblemem: readwrite) nounwind
declare void @free(ptr allocptr captures(none)) allockind("free")

; CHECK-LABEL: @on_all_paths(
; CHECK-NOT: store i32 1
; CHECK: store i32 2
; CHECK: store i16 3
define void @on_all_paths(ptr %p, ptr %q, i1 %c) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  br i1 %c, label %then, label %else
then:
  %high = getelementptr i8, ptr %p, i64 2
  store i16 3, ptr %p
  store i16 4, ptr %high
  store i32 5, ptr %q
  ret void
else:
  store i64 6, ptr %p
  ret void
}

; CHECK-LABEL: @dying(
; CHECK: @keep
; CHECK-NOT: store
; CHECK: @free
define void @dying(ptr %p, ptr byval(i32) %copy) {
  %scoped = alloca i32
  %plain = alloca i32
  call void @keep(ptr %scoped)
  store i32 1, ptr %scoped
  call void @llvm.lifetime.end.p0(ptr %scoped)
  store i32 2, ptr %plain
  store i32 3, ptr %copy
  store i32 4, ptr %p
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: @seen(
; CHECK: store i32 1
; CHECK: store i32 2
; CHECK: store i32 3
; CHECK: store volatile i32 4
define i32 @seen(ptr %p, ptr %q) {
  store i32 1, ptr %p
  call void @throws()
  store i32 2, ptr %p
  %x = load i32, ptr %q
  store i32 3, ptr %p
  fence release
  store volatile i32 4, ptr %p
  store i32 5, ptr %p
  ret i32 %x
}

; The next iteration stores to the same pointer, which is another address.
; CHECK-LABEL: @moving(
; CHECK: store i32 1
define void @moving(ptr %p, ptr %end) {
entry:
  br label %loop
loop:
  %at = phi ptr [%p, %entry], [%next, %loop]
  %next = getelementptr i32, ptr %at, i64 1
  store i32 1, ptr %at
  %again = icmp ne ptr %next, %end
  br i1 %again, label %loop, label %exit
exit:
  store i32 2, ptr %at
  ret void
}

; CHECK-LABEL: @shortened(
; CHECK-NEXT: [[REST:%.*]] = getelementptr inbounds i8, ptr %p, i64 8
; CHECK-NEXT: memset{{.*}}(ptr align 8 [[REST]], i8 0, i64 48,
; CHECK-NOT: store i64 0
define void @shortened(ptr %p) {
  call void @llvm.memset.p0.i64(ptr align 8 %p, i8 0, i64 64, i1 false)
  %middle = getelementptr i8, ptr %p, i64 16
  %last = getelementptr i8, ptr %p, i64 56
  store i64 1, ptr %p
  store i64 0, ptr %middle
  store i64 2, ptr %last
  ret void
}

; CHECK-LABEL: @cleared(
; CHECK-NEXT: @calloc(i64 1, i64 %n)
; CHECK-NEXT: ret
define ptr @cleared(i64 %n) {
  %p = call ptr @malloc(i64 %n)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret ptr %p
}
