; A function that only wrote through its argument writes a variable once that is a constant.
; RUN: -passes='ipsccp,deadargelim,function(gvn)'
; CHECK-LABEL: define i32 @caller(
; CHECK: call void @set()
; CHECK-NEXT: %after = load i32, ptr @variable
; CHECK-NEXT: ret i32 %after
@variable = global i32 0

define internal void @set(ptr %p) memory(argmem: write) nounwind willreturn {
  store i32 7, ptr %p
  ret void
}

define i32 @caller() {
  store i32 1, ptr @variable
  call void @set(ptr @variable) memory(argmem: write)
  %after = load i32, ptr @variable
  ret i32 %after
}
