; An allocation goes only together with a release by the same allocator.
; RUN: -passes='inferattrs,function(instcombine)'
target triple = "x86_64-unknown-linux-gnu"
declare ptr @malloc(i64)
declare ptr @_Znwm(i64)
declare void @_ZdlPv(ptr)

; CHECK-LABEL: @paired(
; CHECK-NEXT: ret void
define void @paired() {
  %p = call ptr @_Znwm(i64 4) builtin
  call void @_ZdlPv(ptr %p) builtin
  ret void
}

; This is what is left when a program's own operator new has been inlined.
; CHECK-LABEL: @mixed(
; CHECK: @malloc
; CHECK: @_ZdlPv
define void @mixed() {
  %p = call ptr @malloc(i64 4)
  call void @_ZdlPv(ptr %p) builtin
  ret void
}
