; RUN: -filetype=null -print-after=safe-stack
; RUN: -filetype=null -print-after=safe-stack -mtriple=aarch64 -O0

declare void @use(ptr)

; CHECK-LABEL: @escapes(
; CHECK: [[POINTER:%\w+]] = call ptr @llvm.threadlocal.address{{.*}}@__safestack_unsafe_stack_ptr
; CHECK-NEXT: [[BASE:%\w+]] = load volatile ptr, ptr [[POINTER]]
; CHECK-NEXT: getelementptr i8, ptr [[BASE]], i64 -32
; CHECK: %buffer = getelementptr i8, ptr [[BASE]], i64 -20
; CHECK: %private = alloca i32
; CHECK-NOT: lifetime
; CHECK: store volatile ptr [[BASE]], ptr [[POINTER]]
; CHECK-NEXT: ret
define void @escapes() safestack {
  %buffer = alloca [20 x i8], align 1
  %private = alloca i32
  store i32 0, ptr %private
  call void @llvm.lifetime.start.p0(ptr %buffer)
  call void @use(ptr %buffer)
  ret void
}

; CHECK-LABEL: @overhangs(
; CHECK-NOT: alloca
define void @overhangs() safestack {
  %small = alloca i32
  store i64 0, ptr %small
  ret void
}

; CHECK-LABEL: @stays_inside(
; CHECK-NOT: __safestack
define void @stays_inside() safestack {
  %pair = alloca [2 x i32]
  %second = getelementptr i32, ptr %pair, i64 1
  store i32 0, ptr %second
  ret void
}

; CHECK-LABEL: @not_asked(
; CHECK-NOT: __safestack
define void @not_asked() {
  %buffer = alloca [20 x i8], align 1
  call void @use(ptr %buffer)
  ret void
}

; CHECK-LABEL: @must_jump(
; CHECK: call void @use
; CHECK-NEXT: store volatile
; CHECK-NEXT: musttail call
define void @must_jump(ptr %other) safestack {
  %buffer = alloca i8
  call void @use(ptr %buffer)
  musttail call void @use(ptr %other)
  ret void
}

; RUN: -safestack-use-pointer-address
; CHECK-NOT: __safestack_unsafe_stack_ptr
; CHECK: __safestack_pointer_address

; RUN: -emulated-tls
; CHECK: __emutls_v.__safestack_unsafe_stack_ptr
