; RUN: -filetype=null -print-after=atomic-expand

; CHECK-LABEL: @selected(
; CHECK-NEXT: atomicrmw add
; CHECK-NEXT: atomicrmw or
; CHECK-NEXT: load atomic double
define double @selected(ptr %p) {
  %a = atomicrmw add ptr %p, i64 1 seq_cst
  %unused = atomicrmw or ptr %p, i64 %a seq_cst
  %d = load atomic double, ptr %p acquire, align 8
  ret double %d
}

; CHECK-LABEL: @result_is_used(
; CHECK: [[OLD:%\w+]] = phi i32
; CHECK-NEXT: [[NEW:%\w+]] = or i32 [[OLD]], 4
; CHECK-NEXT: cmpxchg ptr %p, i32 [[OLD]], i32 [[NEW]] acq_rel acquire
define i32 @result_is_used(ptr %p) {
  %old = atomicrmw or ptr %p, i32 4 acq_rel
  ret i32 %old
}

; CHECK-LABEL: @wide_with_instruction(
; CHECK-NEXT: cmpxchg ptr %p, i128 0, i128 0 monotonic monotonic
define i128 @wide_with_instruction(ptr %p) "target-features"="+cx16" {
  %value = load atomic i128, ptr %p unordered, align 16
  ret i128 %value
}

; CHECK-LABEL: @wide_without(
; CHECK-NEXT: call i128 @__atomic_load_16(ptr %p, i32 5)
define i128 @wide_without(ptr %p) {
  %value = load atomic i128, ptr %p seq_cst, align 16
  ret i128 %value
}

; CHECK-LABEL: @misaligned(
; CHECK: call void @__atomic_store(i64 4, ptr %p, ptr %{{\w+}}, i32 3)
define void @misaligned(ptr %p) {
  store atomic i32 1, ptr %p release, align 2
  ret void
}
