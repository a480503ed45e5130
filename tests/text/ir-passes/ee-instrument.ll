; RUN: -filetype=null -print-after=ee-instrument
; CHECK-LABEL: @traced(
; CHECK: call void @__cyg_profile_func_enter(ptr @traced,
; CHECK: call void @__cyg_profile_func_exit(ptr @traced,
; CHECK-NEXT: musttail call
; CHECK-LABEL: @counted(
; CHECK-NOT: call

; RUN: -filetype=null -print-after=post-inline-ee-instrument -mtriple=aarch64
; CHECK-LABEL: @counted(
; CHECK: call void @_mcount(
; CHECK-LABEL: @naked(
; CHECK-NOT: call

define void @traced() "instrument-function-entry"="__cyg_profile_func_enter" "instrument-function-exit"="__cyg_profile_func_exit" {
  musttail call void @counted()
  ret void
}

define void @counted() "instrument-function-entry-inlined"="_mcount" {
  ret void
}

define void @naked() naked "instrument-function-entry-inlined"="_mcount" {
  unreachable
}
