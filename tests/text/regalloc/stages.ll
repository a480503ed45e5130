; RUN: -O2 -filetype=null -print-after=liveintervals,register-coalescer
; CHECK: Live Interval Analysis (liveintervals)
; CHECK: [[X:%\d+]]:gr32 = COPY $rdi
; CHECK: # Live intervals:
; CHECK-NEXT: bb.0: [0, {{\d+}})
; CHECK: [[X]]: [3, {{\d+}})
; CHECK: Register Coalescer
; CHECK-NOT: Live intervals

; Between an allocator and the rewriter, registers are virtual and each has its assignment.
; RUN: -O2 -filetype=null -print-after=greedy,virtregrewriter
; CHECK: function twice: Assigned
; CHECK: [[X:%\d+]]: in $rdi
; CHECK: [[X]]:gr32 = COPY.4 $rdi
; CHECK: function twice: Allocated
; CHECK-NOT: {{%\d}}

; RUN: -O2 -stop-after=greedy
; CHECK: stage: assigned
; CHECK: assignments: [ {{.*}} in $rdi'
define i32 @twice(i32 %x, ptr %p) {
  store i32 %x, ptr %p
  %y = load volatile i32, ptr %p
  ret i32 %y
}
