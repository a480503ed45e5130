; RUN: -mtriple=x86_64 -passes=slp-vectorizer
; RUN: -mtriple=aarch64 -passes=slp-vectorizer

; CHECK-LABEL: @commuted(
; CHECK: load <2 x double>, ptr %b, align 8
; CHECK-NOT: insertelement
; CHECK: fmul nnan <2 x double> {{.*}}<double 3.0{{.*}}, double 4.0
; CHECK: store <2 x double> {{.*}}, ptr %a, align 8
; CHECK-NOT: store
define void @commuted(ptr noalias %a, ptr %b) {
  %b1 = getelementptr double, ptr %b, i64 1
  %a1 = getelementptr double, ptr %a, i64 1
  %x0 = load double, ptr %b
  %y0 = fmul nnan ninf double %x0, 3.0
  store double %y0, ptr %a
  %x1 = load double, ptr %b1
  %y1 = fmul nnan double 4.0, %x1
  store double %y1, ptr %a1
  ret void
}

; CHECK-LABEL: @may_overlap(
; CHECK-NOT: <2 x
define void @may_overlap(ptr %a, ptr %b) {
  %b1 = getelementptr double, ptr %b, i64 1
  %a1 = getelementptr double, ptr %a, i64 1
  %x0 = load double, ptr %b
  %y0 = fdiv double %x0, 3.0
  store double %y0, ptr %a
  %x1 = load double, ptr %b1
  %y1 = fdiv double %x1, 3.0
  store double %y1, ptr %a1
  ret void
}

; CHECK-LABEL: @may_not_return(
; CHECK-NOT: <2 x
define void @may_not_return(ptr noalias %a, double %x0, double %x1) {
  %a1 = getelementptr double, ptr %a, i64 1
  %y0 = fdiv double %x0, 3.0
  %y1 = fdiv double %x1, 3.0
  store double %y0, ptr %a
  call void @stop() memory(none)
  store double %y1, ptr %a1
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK-NOT: <2 x
define void @volatile(ptr %a, double %x0, double %x1) {
  %a1 = getelementptr double, ptr %a, i64 1
  %y0 = fdiv double %x0, 3.0
  %y1 = fdiv double %x1, 3.0
  store volatile double %y0, ptr %a
  store volatile double %y1, ptr %a1
  ret void
}

; CHECK-LABEL: define <2 x double> @alternating(
; CHECK: fsub <2 x double> %x, %y
; CHECK-NEXT: fadd <2 x double> %x, %y
; CHECK-NEXT: shufflevector {{.*}} <i32 0, i32 3>
; CHECK-NEXT: ret
define <2 x double> @alternating(<2 x double> %x, <2 x double> %y) {
  %x0 = extractelement <2 x double> %x, i32 0
  %x1 = extractelement <2 x double> %x, i32 1
  %y0 = extractelement <2 x double> %y, i32 0
  %y1 = extractelement <2 x double> %y, i32 1
  %z0 = fsub double %x0, %y0
  %z1 = fadd double %x1, %y1
  %half = insertelement <2 x double> poison, double %z0, i32 0
  %whole = insertelement <2 x double> %half, double %z1, i32 1
  ret <2 x double> %whole
}

; CHECK-LABEL: @sum(
; CHECK: [[ALL:%\w+]] = load <4 x float>, ptr %p
; CHECK-NEXT: [[SUM:%\w+]] = call reassoc nsz float @llvm.vector.reduce.fadd.v4f32(float -0.0{{.*}}, <4 x float> [[ALL]])
; CHECK-NEXT: fadd reassoc nsz float [[SUM]], %start
define float @sum(ptr %p, float %start) {
  %p1 = getelementptr float, ptr %p, i64 1
  %p2 = getelementptr float, ptr %p, i64 2
  %p3 = getelementptr float, ptr %p, i64 3
  %x2 = load float, ptr %p2
  %x0 = load float, ptr %p
  %x3 = load float, ptr %p3
  %x1 = load float, ptr %p1
  %s0 = fadd reassoc nsz float %start, %x2
  %s1 = fadd reassoc nsz float %s0, %x0
  %s2 = fadd reassoc nsz float %s1, %x3
  %s3 = fadd fast float %s2, %x1
  ret float %s3
}

; CHECK-LABEL: @carried(
; CHECK: phi <2 x double>
; CHECK-NOT: phi double
; CHECK: fdiv <2 x double>
define double @carried(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %u = phi double [1.0, %entry], [%u1, %loop]
  %v = phi double [2.0, %entry], [%v1, %loop]
  %u1 = fdiv double %u, 3.0
  %v1 = fdiv double %v, 5.0
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %both = fsub double %u1, %v1
  ret double %both
}

; CHECK-LABEL: @no_vector_registers(
; CHECK-NOT: <2 x
define void @no_vector_registers(ptr %a, double %x0, double %x1) noimplicitfloat {
  %a1 = getelementptr double, ptr %a, i64 1
  %y0 = fdiv double %x0, 3.0
  %y1 = fdiv double %x1, 3.0
  store double %y0, ptr %a
  store double %y1, ptr %a1
  ret void
}

; CHECK-LABEL: @frozen_once(
; CHECK-NOT: freeze <
; CHECK: ret void
define void @frozen_once(ptr noalias %a, ptr noalias %b) {
  %a1 = getelementptr i32, ptr %a, i64 1
  %a2 = getelementptr i32, ptr %a, i64 2
  %a3 = getelementptr i32, ptr %a, i64 3
  %x0 = load i32, ptr %a
  %x1 = load i32, ptr %a1
  %x2 = load i32, ptr %a2
  %x3 = load i32, ptr %a3
  %y0 = freeze i32 %x0
  store i32 %y0, ptr %b
  %y1 = freeze i32 %x1
  %y2 = freeze i32 %x2
  %y3 = freeze i32 %x3
  store i32 %y0, ptr %a
  store i32 %y1, ptr %a1
  store i32 %y2, ptr %a2
  store i32 %y3, ptr %a3
  ret void
}

declare void @stop()
