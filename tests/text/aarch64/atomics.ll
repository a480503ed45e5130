; Each way to do an atomic operation keeps its ordering.
; RUN: -mtriple=aarch64 -O3

; CHECK-LABEL: looped:
; CHECK: ldaxr
; CHECK-NEXT: add
; CHECK-NEXT: stxr w16,
; CHECK-NEXT: cbnz w16,
define i32 @looped(ptr %p, i32 %a) {
  %r = atomicrmw add ptr %p, i32 %a acquire
  ret i32 %r
}

; CHECK-LABEL: single:
; CHECK: ldsetlh w1,
define i16 @single(ptr %p, i16 %a) "target-features"="+lse" {
  %r = atomicrmw or ptr %p, i16 %a release
  ret i16 %r
}

; CHECK-LABEL: outlined:
; CHECK: bl __aarch64_cas8_acq_rel
define void @outlined(ptr %p) "target-features"="+outline-atomics" {
  %r = cmpxchg ptr %p, i64 0, i64 1 release acquire
  ret void
}

; CHECK-LABEL: ordered:
; CHECK: ldarb
; CHECK-NEXT: dmb ishld
; CHECK-NEXT: stlrb
; CHECK-NEXT: dmb ish
define void @ordered(ptr %p) {
  %v = load atomic i8, ptr %p seq_cst, align 1
  fence acquire
  store atomic i8 %v, ptr %p release, align 1
  fence seq_cst
  ret void
}
