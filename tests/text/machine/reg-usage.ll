; RUN: -enable-ipra -relocation-model=pic
; CHECK-LABEL: around_leaf:
; CHECK-NOT: %rbx
; CHECK-LABEL: around_jump:
; CHECK-NOT: %rbx
; CHECK-LABEL: around_jump_away:
; CHECK: pushq %rbx
; CHECK-LABEL: around_weak:
; CHECK: pushq %rbx
; CHECK-LABEL: around_preemptible:
; CHECK: pushq %rbx
; CHECK-LABEL: around_patchable:
; CHECK: pushq %rbx
; CHECK-LABEL: around_itself:
; CHECK: pushq %rbx
; CHECK-LABEL: around_invoke:
; CHECK: pushq %rbx
; CHECK-LABEL: around_clearing:
; CHECK: vmovups %ymm0, {{.*}}(%rsp)
; CHECK-LABEL: leaf:

; RUN: -O2
; RUN: -enable-ipra -enable-ipra=false
; CHECK-LABEL: around_leaf:
; CHECK: pushq %rbx
; CHECK-LABEL: around_jump:

; A veneer may take x16 and x17.
; RUN: -mtriple=aarch64 -enable-ipra -filetype=null -print-after=reg-usage-propagation -filter-print-funcs=around_leaf
; CHECK: BL @leaf, clobbers(0x40030000)

; RUN: -enable-ipra -filetype=null -stats
; CHECK: reg-usage-collector - functions that leave scratch registers alone
; CHECK: 3 reg-usage-propagation - calls that destroy fewer registers

define i64 @around_leaf(i64 %x) {
  call void @leaf()
  ret i64 %x
}

define i64 @around_jump(i64 %x) {
  call void @jump()
  ret i64 %x
}

define i64 @around_jump_away(i64 %x) {
  call void @jump_away()
  ret i64 %x
}

define i64 @around_weak(i64 %x) {
  call void @weak()
  ret i64 %x
}

define i64 @around_preemptible(i64 %x) {
  call void @preemptible()
  ret i64 %x
}

define i64 @around_patchable(i64 %x) {
  call void @patchable()
  ret i64 %x
}

define internal i64 @around_itself(i64 %x) {
  call i64 @around_itself(i64 0)
  ret i64 %x
}

define i64 @around_invoke(i64 %x) personality ptr @unknown {
  invoke void @leaf() to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } cleanup
  br label %done
done:
  ret i64 %x
}

define <8 x float> @around_clearing(<8 x float> %x) "target-features"="+avx" {
  call void @clearing(ptr null)
  ret <8 x float> %x
}

define internal void @leaf() {
  ret void
}

define internal void @jump() {
  tail call void @leaf()
  ret void
}

define internal void @jump_away() {
  tail call void @unknown()
  ret void
}

define weak_odr dso_local void @weak() {
  ret void
}

define void @preemptible() {
  ret void
}

define internal void @patchable() "patchable-function-entry"="5" {
  ret void
}

; It ends with `vzeroupper`.
define internal void @clearing(ptr %p) "target-features"="+avx" {
  %v = load volatile <8 x float>, ptr %p
  ret void
}

declare void @unknown()
