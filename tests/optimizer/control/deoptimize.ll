; A call to `deoptimize` stays right before a return of its result.
; RUN: -passes='simplifycfg<hoist-common-insts>'
; RUN: -passes=sccp
; RUN: -passes=correlated-propagation

; CHECK-LABEL: @in_both_arms(
; CHECK: %first = call
; CHECK-NEXT: ret i32 %first
; CHECK: %second = call
; CHECK-NEXT: ret i32 %second
define i32 @in_both_arms(i1 %c) {
  br i1 %c, label %left, label %right
left:
  %first = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %first
right:
  %second = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %second
}

; CHECK-LABEL: @known_result(
; CHECK: ret i32 %result
define i32 @known_result() {
  %result = call range(i32 3, 4) i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %result
}

; CHECK-LABEL: @never_returns(
; CHECK: ret i32 %result
define i32 @never_returns() {
  %result = call i32 (...) @llvm.experimental.deoptimize.i32() noreturn [ "deopt"() ]
  ret i32 %result
}

declare i32 @llvm.experimental.deoptimize.i32(...)
