; RUN: -O3

; The case that the profile favours does not go through the table.
; CHECK-LABEL: dominant:
; CHECK: cmpl $3, %edi
; CHECK: jmpq *
define i32 @dominant(i32 %tag, ptr %to) {
entry:
  switch i32 %tag, label %other [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e],
      !prof !{!"branch_weights", i32 1, i32 1, i32 1, i32 1, i32 2000, i32 1}
a:
  ret i32 11
b:
  ret i32 5
c:
  ret i32 17
d:
  ret i32 2
e:
  ret i32 9
other:
  ret i32 0
}

; Three compares are cheaper than an indirect branch.
; CHECK-LABEL: four_without_default:
; CHECK-NOT: jmpq *
; CHECK: .size four_without_default
define i32 @four_without_default(i32 %tag) {
entry:
  switch i32 %tag, label %never [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d]
a:
  ret i32 11
b:
  ret i32 5
c:
  ret i32 17
d:
  ret i32 2
never:
  unreachable
}
