; The code generator's passes on IR run by their names.
; RUN: -mtriple=x86_64 -passes=atomic-expand,expand-reductions,stack-protector
; RUN: -mtriple=x86_64 -atomic-expand -expand-reductions -stack-protector
; CHECK-LABEL: @update(
; CHECK: cmpxchg
; CHECK-LABEL: @sum(
; CHECK: shufflevector
; CHECK-LABEL: @guarded(
; CHECK: call void @__stack_chk_fail()

; Each of them runs, and leaves a module that can be read again.
; RUN: for pass in $(opt-rs -list-passes | awk '$2 == "codegen" { print $1 }'); do for target in x86_64 aarch64; do opt-rs %s -mtriple=$target -passes=$pass | opt-rs -disable-output; done; done
; CHECK-NOT: {{.}}

declare void @use(ptr)

define i32 @update(ptr %p) {
  %old = atomicrmw nand ptr %p, i32 1 seq_cst
  ret i32 %old
}

define i32 @sum(<4 x i32> %v) {
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %v)
  ret i32 %sum
}

define void @guarded() sspreq {
  %buffer = alloca [16 x i8]
  call void @use(ptr %buffer)
  ret void
}
