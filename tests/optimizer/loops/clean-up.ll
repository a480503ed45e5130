; RUN: -passes=loop-instsimplify,loop-simplifycfg
; CHECK: %outside = add i32 %x, 0
; CHECK: loop:
; CHECK-NEXT: call i1 @more(i32 %outside)
; CHECK-NEXT: label %loop, label %exit

declare i1 @more(i32)

define void @folds(i32 %x) {
entry:
  %outside = add i32 %x, 0
  br label %loop
loop:
  %inside = add i32 %outside, 0
  %same = icmp eq i32 %inside, %outside
  br i1 %same, label %latch, label %exit
latch:
  %more = call i1 @more(i32 %inside)
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
