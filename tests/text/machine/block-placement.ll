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

; CHECK-LABEL: three_ways:
; CHECK: cmpl
; CHECK-NOT: cmpl
; CHECK: .size three_ways
define void @three_ways(i32 %a, i32 %b, ptr %to) {
entry:
  %differs = icmp ne i32 %a, %b
  br i1 %differs, label %ordered, label %equal
ordered:
  %is_less = icmp ult i32 %a, %b
  br i1 %is_less, label %less, label %greater
less:
  store i8 1, ptr %to
  ret void
greater:
  store i16 2, ptr %to
  ret void
equal:
  store i32 3, ptr %to
  ret void
}
