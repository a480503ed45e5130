; The loop's branch is taken three times in each call. The exit falls through, and is not counted.
; RUN: -filetype=null -stats -enable-block-placement-stats
; RUN: -filetype=null -stats -enable-pass=block-placement-stats -mtriple=aarch64
; CHECK: 1 block-placement-stats - conditional branches
; CHECK-NEXT: 300 block-placement-stats - conditional branches taken in 100 calls of each function
; CHECK-NOT: unconditional

; RUN: -filetype=null -stats
; CHECK-NOT: block-placement-stats

declare i1 @goes_on()

define void @loop() {
  br label %loop
loop:
  %again = call i1 @goes_on()
  br i1 %again, label %loop, label %done, !prof !{!"branch_weights", i32 3, i32 1}
done:
  ret void
}
