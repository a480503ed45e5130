; RUN: -passes=deadargelim
; CHECK: define internal i32 @leaves()
; CHECK: ret i32 %r
define internal i32 @leaves(i32 %unused) {
  %r = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %r
}

define void @caller() {
  call i32 @leaves(i32 1)
  ret void
}

declare i32 @llvm.experimental.deoptimize.i32(...)
