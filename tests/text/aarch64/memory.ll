; Addressing modes, pairs, and accesses that step their base.
; RUN: -mtriple=aarch64 -O3 -relocation-model=pic

; CHECK-LABEL: scaled:
; CHECK: ldr w0, [x0, w1, sxtw #2]
define i32 @scaled(ptr %p, i32 %i) {
  %e = sext i32 %i to i64
  %q = getelementptr i32, ptr %p, i64 %e
  %r = load i32, ptr %q
  ret i32 %r
}

; CHECK-LABEL: unscaled:
; CHECK: ldrsh x0, [x0, #-3]
define i64 @unscaled(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 -3
  %v = load i16, ptr %q
  %r = sext i16 %v to i64
  ret i64 %r
}

; CHECK-LABEL: paged:
; CHECK: :lo12:near]
; CHECK: :got_lo12:far]
define i64 @paged() {
  %a = load i64, ptr @near
  %b = load i64, ptr @far
  %r = add i64 %a, %b
  ret i64 %r
}

; CHECK-LABEL: paired:
; CHECK: ldp [[A:x[0-9]+]], [[B:x[0-9]+]], [x0]
; CHECK-NEXT: stp [[B]], [[A]], [x1]
define void @paired(ptr %p, ptr %q) {
  %p1 = getelementptr i64, ptr %p, i64 1
  %q1 = getelementptr i64, ptr %q, i64 1
  %b = load i64, ptr %p1
  %a = load i64, ptr %p
  store i64 %b, ptr %q
  store i64 %a, ptr %q1
  ret void
}

; CHECK-LABEL: kept_apart:
; CHECK: str x1, [x0]
; CHECK-NEXT: str x1, [x0, #8]
define void @kept_apart(ptr %p, i64 %a) {
  %p1 = getelementptr i64, ptr %p, i64 1
  store volatile i64 %a, ptr %p
  store volatile i64 %a, ptr %p1
  ret void
}

; CHECK-LABEL: step_after:
; CHECK: strb w1, [x0], #1
define ptr @step_after(ptr %p, i8 %a) {
  %next = getelementptr i8, ptr %p, i64 1
  store i8 %a, ptr %p
  ret ptr %next
}

; CHECK-LABEL: step_before:
; CHECK: str d0, [x0, #-8]!
define ptr @step_before(ptr %p, double %a) {
  %next = getelementptr i8, ptr %p, i64 -8
  store double %a, ptr %next
  ret ptr %next
}

; CHECK-LABEL: stores_its_base:
; CHECK: str x0, [x0]
; CHECK: add x0, x0, #8
define ptr @stores_its_base(ptr %p) {
  store ptr %p, ptr %p
  %next = getelementptr i8, ptr %p, i64 8
  ret ptr %next
}

@near = internal global i64 1
@far = external global i64
