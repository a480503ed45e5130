; RUN: -O0 -filetype=null -print-after=greedy,regallocfast
; RUN: -O3 -regalloc=fast -filetype=null -print-after=greedy,regallocfast
; CHECK-NOT: Greedy
; CHECK: Fast Register Allocator
; CHECK-NOT: Greedy

; RUN: -O3 -filetype=null -print-after=greedy,regallocfast
; RUN: -O0 -regalloc=greedy -filetype=null -print-after=greedy,regallocfast
; CHECK-NOT: Fast
; CHECK: Greedy Register Allocator
; CHECK-NOT: Fast

; RUN: -regalloc=best
; EXIT: 1
; CHECK: 'best' is not one of: default, fast, basic, greedy, pbqp, ion
define i32 @same(i32 %x) {
  ret i32 %x
}
