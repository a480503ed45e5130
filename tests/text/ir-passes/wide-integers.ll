; RUN: -filetype=null -print-after=expand-large-fp-convert

; CHECK-LABEL: @left_to_the_library(
; CHECK-NEXT: sdiv i128
; CHECK-NEXT: sitofp i128
define double @left_to_the_library(i128 %a, i128 %b, i256 %wide) {
  %q = sdiv i128 %a, %b
  %f = sitofp i128 %q to double
  ret double %f
}

; CHECK-LABEL: @division(
; CHECK-NOT: urem
; CHECK: phi i129
; CHECK-NOT: urem
define i129 @division(i129 %a, i129 %b) {
  %r = urem i129 %a, %b
  ret i129 %r
}

; CHECK-LABEL: @conversions(
; CHECK-NOT: fptoui
; CHECK-NOT: uitofp i200
; CHECK: uitofp i128
define float @conversions(double %d) {
  %i = fptoui double %d to i200
  %f = uitofp i200 %i to float
  ret float %f
}
