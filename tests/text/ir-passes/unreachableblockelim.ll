; RUN: -O0 -filetype=null -print-after=unreachableblockelim

@label = global ptr blockaddress(@f, %named)

; CHECK-LABEL: @f(
; CHECK-NOT: dead
; CHECK: phi i32 [ 1, %entry ]{{$}}
; CHECK: named:
; CHECK-NEXT: unreachable
define i32 @f() {
entry:
  br label %exit
dead:
  %itself = add i32 %itself, 1
  br label %exit
named:
  br label %dead
exit:
  %result = phi i32 [ 1, %entry ], [ %itself, %dead ]
  ret i32 %result
}

; A block that no run reaches stays, if an edge leads to it.
; CHECK-LABEL: @constant_branch(
; CHECK: never:
define i32 @constant_branch() {
  br i1 false, label %never, label %exit
never:
  ret i32 1
exit:
  ret i32 0
}
