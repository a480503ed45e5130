; RUN: -passes=memcpyopt
@zeros = constant [64 x i8] zeroinitializer
declare void @make(ptr sret([64 x i8]) captures(none))
declare void @change(ptr captures(none))
declare void @show(ptr readonly captures(none))
declare void @take(ptr byval([64 x i8]) align 1)

; The two ends may overlap once the middle is gone.
; CHECK-LABEL: @chain(
; CHECK: memmove{{.*}}(ptr align 1 %to, ptr align 1 %from, i64 32,
define void @chain(ptr %to, ptr %from) {
  %middle = alloca [64 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %middle, ptr %from, i64 64, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %middle, i64 32, i1 false)
  ret void
}

; CHECK-LABEL: @broken_chain(
; CHECK: memcpy{{.*}}(ptr %to, ptr %middle,
define void @broken_chain(ptr %to, ptr %from) {
  %middle = alloca [64 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %middle, ptr %from, i64 64, i1 false)
  store i8 1, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %middle, i64 64, i1 false)
  ret void
}

; CHECK-LABEL: @uniform(
; CHECK: memset{{.*}}%p, i8 0, i64 64,
; CHECK-NEXT: memset{{.*}}%q, i8 0, i64 32,
; CHECK-NEXT: ret
define void @uniform(ptr %p, ptr %q) {
  %undefined = alloca [64 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @zeros, i64 64, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %undefined, i64 64, i1 false)
  ret void
}

; CHECK-LABEL: @in_place(
; CHECK: @make(ptr %result)
; CHECK-NEXT: ret
define void @in_place(ptr sret([64 x i8]) noalias writable dead_on_unwind %result) {
  %temporary = alloca [64 x i8]
  call void @make(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %temporary, i64 64, i1 false)
  ret void
}

; If the call throws, the caller must find its memory as it was.
; CHECK-LABEL: @not_in_place(
; CHECK: @make(ptr %temporary)
define void @not_in_place(ptr noalias writable dereferenceable(64) %result) {
  %temporary = alloca [64 x i8]
  call void @make(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %temporary, i64 64, i1 false)
  ret void
}

; CHECK-LABEL: @moved(
; CHECK-NEXT: %a = alloca [64 x i8], align 8
; CHECK-NEXT: @change(ptr %a)
; CHECK-NEXT: @show(ptr %a)
; CHECK-NEXT: @change(ptr %a)
define void @moved() {
  %a = alloca [64 x i8]
  %b = alloca [64 x i8], align 8
  call void @change(ptr %a)
  call void @show(ptr %a)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 64, i1 false)
  call void @change(ptr %b)
  ret void
}

; CHECK-LABEL: @both_needed(
; CHECK: memcpy
define void @both_needed() {
  %a = alloca [64 x i8]
  %b = alloca [64 x i8]
  call void @change(ptr %a)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 64, i1 false)
  call void @change(ptr %b)
  call void @show(ptr %a)
  ret void
}

; CHECK-LABEL: @arguments(
; CHECK: @take(ptr {{.*}} %shared)
; CHECK: @show(ptr %private)
; CHECK: @show(ptr %copy)
define void @arguments(ptr %shared, ptr noalias %private) {
  %copy = alloca [64 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %shared, i64 64, i1 false)
  call void @take(ptr byval([64 x i8]) align 1 %copy)
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %private, i64 64, i1 false)
  call void @show(ptr %copy)
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %shared, i64 64, i1 false)
  call void @show(ptr %copy)
  ret void
}

; CHECK-LABEL: @stores(
; CHECK: memset{{.*}}%p, i8 0, i64 16,
; CHECK-NEXT: store i64 0, ptr %far
; CHECK-NEXT: ret
define void @stores(ptr %p) {
  %second = getelementptr i8, ptr %p, i64 8
  %far = getelementptr i8, ptr %p, i64 24
  store ptr null, ptr %second
  store double 0.0, ptr %p
  store i64 0, ptr %far
  ret void
}
