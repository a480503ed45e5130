; A float that is only loaded, chosen and stored needs a float register too.
; RUN: -march=aarch64 -mattr=-fp-armv8 -O0
; RUN: -march=aarch64 -mattr=-fp-armv8 -O3
; EXIT: 1
; CHECK: error: in function 'choose': a floating-point value without the feature 'fp-armv8' is not supported
define void @choose(ptr %p, ptr %q, i1 %other) {
entry:
  %first = load double, ptr %p
  br i1 %other, label %second, label %join
second:
  %next = load volatile double, ptr %q
  br label %join
join:
  %chosen = phi double [ %first, %entry ], [ %next, %second ]
  store double %chosen, ptr %q
  store double %first, ptr %p
  ret void
}
