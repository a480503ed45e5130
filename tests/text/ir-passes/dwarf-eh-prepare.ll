; RUN: -filetype=null -print-after=dwarf-eh-prepare
; RUN: -filetype=null -print-after=dwarfehprepare -mtriple=aarch64 -O0

declare void @may_throw()
declare i32 @__gxx_personality_v0(...)

; CHECK-LABEL: @two_resumes(
; CHECK-NOT: {{^ *resume}}
; CHECK: phi ptr
; CHECK-NEXT: call void @_Unwind_Resume(
; CHECK-NEXT: unreachable
; CHECK-NOT: _Unwind_Resume
define void @two_resumes() personality ptr @__gxx_personality_v0 {
  invoke void @may_throw() to label %next unwind label %first
next:
  invoke void @may_throw() to label %exit unwind label %second
first:
  %one = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %one
second:
  %other = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %other
exit:
  ret void
}

; CHECK-LABEL: @only_catches(
; CHECK-NOT: _Unwind_Resume
define void @only_catches() personality ptr @__gxx_personality_v0 {
  invoke void @may_throw() to label %exit unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %exit
exit:
  ret void
}
