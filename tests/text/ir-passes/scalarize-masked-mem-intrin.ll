; RUN: -filetype=null -print-after=scalarize-masked-mem-intrin

; CHECK-LABEL: @variable_mask(
; CHECK: br i1
; CHECK: load i32, ptr %p, align 4
; CHECK: br i1
; CHECK: load i32
; CHECK-NOT: llvm.masked
define <2 x i32> @variable_mask(ptr %p, <2 x i32> %v) {
  %mask = icmp sgt <2 x i32> %v, zeroinitializer
  %r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 8 %p, <2 x i1> %mask, <2 x i32> %v)
  ret <2 x i32> %r
}

; CHECK-LABEL: @constant_mask_needs_no_branch(
; CHECK-NEXT: getelementptr i8, ptr %p, i64 4
; CHECK-NEXT: extractelement <2 x i32> %v, i64 1
; CHECK-NEXT: store i32
; CHECK-NEXT: store <2 x i32> %v
define void @constant_mask_needs_no_branch(ptr %p, ptr %q, <2 x i32> %v) {
  call void @llvm.masked.store.v2i32.p0(<2 x i32> %v, ptr %p, i32 4, <2 x i1> <i1 false, i1 true>)
  store <2 x i32> %v, ptr %q
  ret void
}

; CHECK-LABEL: @not_masked(
; CHECK-NEXT: load <2 x i32>, ptr %p
; CHECK-NEXT: select
define <2 x i32> @not_masked(ptr %p, <2 x i1> %mask, <2 x i32> %v) {
  %loaded = load <2 x i32>, ptr %p
  %r = select <2 x i1> %mask, <2 x i32> %loaded, <2 x i32> %v
  ret <2 x i32> %r
}

; RUN: -mattr=+avx2
; CHECK-LABEL: one_register:
; CHECK-NOT: {{j[a-z]+ }}
; CHECK: vmaskmovps (%rdi)
; CHECK-NEXT: vmaskmovps {{.*}}(%rsi)
define void @one_register(ptr %p, ptr %q, <8 x i32> %v) {
  %mask = icmp sgt <8 x i32> %v, zeroinitializer
  %r = call <8 x i32> @llvm.masked.load.v8i32.p0(ptr %p, <8 x i1> %mask, <8 x i32> poison)
  call void @llvm.masked.store.v8i32.p0(<8 x i32> %r, ptr %q, <8 x i1> %mask)
  ret void
}
