; RUN: -O3

declare void @use(ptr)
declare i32 @setjmp(ptr) returns_twice

; CHECK-LABEL: in_turn:
; CHECK: subq $1000, %rsp
define void @in_turn() {
  %first = alloca [1000 x i8]
  %second = alloca [1000 x i8]
  call void @llvm.lifetime.start.p0(ptr %first)
  call void @use(ptr %first)
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @use(ptr %second)
  call void @llvm.lifetime.end.p0(ptr %second)
  ret void
}

; CHECK-LABEL: together:
; CHECK: subq $2008, %rsp
define void @together() {
  %first = alloca [1000 x i8]
  %second = alloca [1000 x i8]
  call void @llvm.lifetime.start.p0(ptr %first)
  call void @use(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @use(ptr %second)
  call void @llvm.lifetime.end.p0(ptr %second)
  ret void
}

; CHECK-LABEL: returns_twice:
; CHECK: subq $2008, %rsp
define void @returns_twice() {
  %first = alloca [1000 x i8]
  %second = alloca [1000 x i8]
  call void @llvm.lifetime.start.p0(ptr %first)
  call i32 @setjmp(ptr %first)
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @use(ptr %second)
  call void @llvm.lifetime.end.p0(ptr %second)
  ret void
}
