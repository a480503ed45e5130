; The address of a Swift error may not go through a phi, on whichever edge it is loaded.
; RUN: -passes=instcombine
; CHECK-NOT: phi
; CHECK: phi ptr [ %second, %right ], [ %first, %left ]
define ptr @on_a_later_edge(i1 %c, ptr swifterror %error, ptr %other) {
  br i1 %c, label %left, label %right
left:
  %first = load ptr, ptr %error
  br label %join
right:
  %second = load ptr, ptr %other
  br label %join
join:
  %either = phi ptr [ %second, %right ], [ %first, %left ]
  ret ptr %either
}
