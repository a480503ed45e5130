; Each value gets the class that holds its type. The instructions stay generic.
; RUN: -filetype=null -print-after=regbankselect
; RUN: -filetype=null -print-after=regbankselect -mtriple=aarch64
; CHECK: :{{gr|gpr}}32(i32) = COPY
; CHECK: :{{fr|fpr}}64(double) = COPY
; CHECK: :{{vr|fpr}}128(<4 x i32>) = COPY
; CHECK: :{{gr|gpr}}64(i64) = COPY
; CHECK: G_STORE
define double @classes(i32 %integer, double %real, <4 x i32> %vector, ptr %p) {
  store volatile i32 %integer, ptr %p
  store volatile <4 x i32> %vector, ptr %p
  ret double %real
}
