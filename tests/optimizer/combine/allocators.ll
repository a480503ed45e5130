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

declare ptr @aligned_alloc(i64, i64)

; CHECK-LABEL: @aligned(
; CHECK-NEXT: ret i1 false
define i1 @aligned() {
  %p = call ptr @aligned_alloc(i64 16, i64 16)
  %fails = icmp eq ptr %p, null
  ret i1 %fails
}

; CHECK-LABEL: @misaligned(
; CHECK: @aligned_alloc
define i1 @misaligned() {
  %p = call ptr @aligned_alloc(i64 3, i64 16)
  %fails = icmp eq ptr %p, null
  ret i1 %fails
}
