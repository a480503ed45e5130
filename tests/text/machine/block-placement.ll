; RUN: -O3

declare void @rare()
declare void @usual()
declare i1 @goes_on()

; CHECK-LABEL: cold_goes_last:
; CHECK: callq usual
; CHECK: retq
; CHECK: callq rare
define void @cold_goes_last(i1 %choice) {
entry:
  br i1 %choice, label %cold, label %join, !prof !0
cold:
  call void @rare()
  br label %join
join:
  call void @usual()
  ret void
}

; CHECK-LABEL: even_stays_in_line:
; CHECK: callq rare
; CHECK-NOT: jmp
; CHECK: callq usual
define void @even_stays_in_line(i1 %choice) {
entry:
  br i1 %choice, label %side, label %join
side:
  call void @rare()
  br label %join
join:
  call void @usual()
  ret void
}

; The test moves to the bottom, so that an iteration takes one branch.
; CHECK-LABEL: rotated:
; CHECK: jmp
; CHECK-NEXT: .p2align 4
; CHECK-NEXT: [[BODY:\.LBB[0-9_]+]]:
; CHECK: callq usual
; CHECK: callq goes_on
; CHECK: jne [[BODY]]
define void @rotated() {
entry:
  br label %header
header:
  %goes_on = call i1 @goes_on()
  br i1 %goes_on, label %body, label %done
body:
  call void @usual()
  br label %header
done:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 2000}
