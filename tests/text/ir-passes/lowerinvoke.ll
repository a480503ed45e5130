; RUN: -exception-model=none -filetype=null -print-after=lowerinvoke
; CHECK-LABEL: @f(
; CHECK: %result = call i32 @may_throw()
; CHECK-NEXT: br label %join
; CHECK-NOT: landingpad
; CHECK: phi i32 [ %result, %entry ]{{$}}

; RUN: -exception-model=none
; RUN: -exception-model=none -mtriple=aarch64 -O0
; CHECK-NOT: {{gcc_except_table|personality}}

; RUN: -exception-model=dwarf
; CHECK: gcc_except_table

; RUN: -exception-model=sjlj
; EXIT: 1
; CHECK: 'sjlj' is not one of: default, dwarf, none

declare i32 @may_throw()
declare i32 @__gxx_personality_v0(...)

define i32 @f() personality ptr @__gxx_personality_v0 {
entry:
  %result = invoke i32 @may_throw() to label %join unwind label %pad
pad:
  %code = phi i32 [ -1, %entry ]
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %join
join:
  %answer = phi i32 [ %result, %entry ], [ %code, %pad ]
  ret i32 %answer
}
