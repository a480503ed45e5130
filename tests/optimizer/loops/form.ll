; RUN: -passes=loop-simplify,lcssa
; CHECK-LABEL: @two_of_each(
; CHECK: [[START:%[0-9]+]] = phi i32 [ 0, %entry ], [ 1, %other ]
; CHECK: loop:
; CHECK-NEXT: %i = phi i32 [ [[START]], %{{[0-9]+}} ], [ %next, %{{[0-9]+}} ]
; CHECK: %next.lcssa = phi i32 [ %next, %again ]
; CHECK: exit:
; CHECK-NEXT: phi i32 [ -1, %other ], [ %next.lcssa,
; CHECK-LABEL: @shared_pad(
; CHECK: landingpad
; CHECK: landingpad
; CHECK: pad:
; CHECK-NOT: landingpad
; CHECK: resume

; RUN: opt-rs '-passes=print<loops>' -disable-output %s
; CHECK: Loop info for function 'two_of_each':
; CHECK-NEXT: Loop at depth 1 containing: %loop<header><latch>,%again<latch><exiting>

declare i1 @more()
declare i32 @personality(...)

define i32 @two_of_each(i1 %c, i1 %d) {
entry:
  br i1 %c, label %loop, label %other
other:
  br i1 %d, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %other ], [ %next, %loop ], [ %next, %again ]
  %next = add i32 %i, 1
  %first = call i1 @more()
  br i1 %first, label %loop, label %again
again:
  %second = call i1 @more()
  br i1 %second, label %loop, label %exit
exit:
  %result = phi i32 [ -1, %other ], [ %next, %again ]
  ret i32 %result
}

define void @shared_pad() personality ptr @personality {
entry:
  invoke i1 @more() to label %loop unwind label %pad
loop:
  invoke i1 @more() to label %loop unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}
