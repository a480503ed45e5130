; The address of a block stays defined when the block is gone, whoever holds it.
; SETUP: llc-rs -mtriple=x86_64 %s -filetype=obj -o object.o
; RUN: -O3
; CHECK-LABEL: holder:
; CHECK: [[DEAD:\.Lblock[0-9_]+]]
; CHECK-LABEL: owner:
; CHECK: [[DEAD]]:

@folded = global ptr blockaddress(@owner, %folded)

define ptr @holder() {
  ret ptr blockaddress(@owner, %dead)
}

define i32 @owner() {
  br i1 true, label %exit, label %folded
dead:
  br label %exit
folded:
  br label %exit
exit:
  ret i32 1
}
