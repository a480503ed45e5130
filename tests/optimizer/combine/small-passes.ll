declare double @log(double)

; RUN: -passes=float2int
; CHECK-LABEL: @exact(
; CHECK-NOT: double
; CHECK: mul i64
; CHECK-LABEL: @rounds(
; CHECK: fadd float
define i32 @exact(i16 %x) {
  %real = sitofp i16 %x to double
  %product = fmul double %real, 3.0
  %result = fptosi double %product to i32
  ret i32 %result
}

define i32 @rounds(i32 %x) {
  %real = sitofp i32 %x to float
  %sum = fadd float %real, 1.0
  %result = fptosi float %sum to i32
  ret i32 %result
}

; RUN: -passes=div-rem-pairs
; CHECK-LABEL: @divides(
; CHECK-NEXT: srem
; CHECK-NEXT: sdiv
; CHECK: more:
; CHECK-NEXT: urem
define i32 @divides(i32 %x, i32 %y, i1 %c) {
  %quotient = sdiv i32 %x, %y
  br i1 %c, label %more, label %done
more:
  %remainder = srem i32 %x, %y
  %unsigned = urem i32 %x, %y
  %sum = add i32 %remainder, %unsigned
  ret i32 %sum
done:
  ret i32 %quotient
}

; RUN: -passes=libcalls-shrinkwrap
; CHECK-LABEL: @for_errno(
; CHECK-NEXT: fcmp olt double %x
; CHECK: br i1
; CHECK: call double @log(double %x)
; CHECK-NEXT: br label
define void @for_errno(double %x) {
  call double @log(double %x)
  ret void
}

; RUN: -passes=lower-expect
; CHECK-LABEL: @unlikely(
; CHECK-NEXT: icmp ne i64 %x, 0
; CHECK-NEXT: br i1 %test, label %rare, label %usual, !prof
; CHECK: !{!"branch_weights", i32 1, i32 2000}
define i32 @unlikely(i64 %x) {
  %hinted = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %test = icmp ne i64 %hinted, 0
  br i1 %test, label %rare, label %usual
rare:
  ret i32 1
usual:
  ret i32 0
}
