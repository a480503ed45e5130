; RUN: -passes=always-inline
; RUN: -O0

declare void @use(ptr)
declare i32 @next(i32)

define internal void @grows_stack(i64 %n) alwaysinline {
  %memory = alloca i8, i64 %n
  call void @use(ptr %memory)
  ret void
}

; CHECK-NOT: @grows_stack
; CHECK-LABEL: define void @dynamic(
; CHECK-NEXT: alloca i8, i64 16
; CHECK-NEXT: [[STACK:%[0-9]+]] = call ptr @llvm.stacksave.p0()
; CHECK-NEXT: alloca i8, i64 %n
; CHECK-NEXT: call void @use(
; CHECK-NEXT: call void @llvm.stackrestore.p0(ptr [[STACK]])
; CHECK-NOT: lifetime
define void @dynamic(i64 %n) noinline optnone {
  call void @grows_stack(i64 %n)
  call void @grows_stack(i64 16)
  ret void
}

define internal void @changes_copy(ptr byval([4 x i64]) align 8 %copy) alwaysinline {
  store i64 0, ptr %copy
  ret void
}

; CHECK-LABEL: define void @by_value(
; CHECK-NEXT: [[COPY:%[0-9]+]] = alloca [4 x i64], align 8
; CHECK: call void @llvm.memcpy.p0.p0.i64(ptr align 8 [[COPY]], ptr align 8 %original, i64 32, i1 false)
; CHECK-NEXT: store i64 0, ptr [[COPY]]
define void @by_value(ptr %original) {
  call void @changes_copy(ptr byval([4 x i64]) align 8 %original)
  ret void
}

define internal i32 @forwards(i32 %x) alwaysinline {
  %r = musttail call i32 @next(i32 %x)
  ret i32 %r
}

; CHECK-LABEL: define i32 @tails(
; CHECK: = call i32 @next(i32 %x)
; CHECK: [[LAST:%.*]] = musttail call i32 @next(
; CHECK-NEXT: ret i32 [[LAST]]
define i32 @tails(i32 %x) {
  %first = call i32 @forwards(i32 %x)
  %second = musttail call i32 @forwards(i32 %first)
  ret i32 %second
}

define void @ping() alwaysinline {
  call void @pong()
  ret void
}

define void @pong() alwaysinline {
  call void @ping()
  ret void
}

define void @unmarked() {
  ret void
}

; CHECK-LABEL: define void @others(
; CHECK-NEXT: call void @{{p[io]ng}}()
; CHECK-NEXT: call void @unmarked()
; CHECK-NEXT: ret void
define void @others() {
  call void @ping()
  call void @unmarked()
  call void @unmarked() alwaysinline
  ret void
}
