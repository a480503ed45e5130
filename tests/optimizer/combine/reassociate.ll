; RUN: -passes=reassociate

declare i32 @next(i32)

; CHECK-LABEL: @cancels(
; CHECK-NEXT: add i32 %y, 4
; CHECK-NEXT: ret
define i32 @cancels(i32 %x, i32 %y) {
  %a = add i32 %x, 7
  %b = add i32 %a, %y
  %c = sub i32 %b, 3
  %d = sub i32 %c, %x
  ret i32 %d
}

; CHECK-LABEL: @invariants_first(
; CHECK: [[BOTH:%\w+]] = mul i32 %x, %y
; CHECK-NEXT: mul i32 [[BOTH]], %i
define void @invariants_first(i32 %x, i32 %y, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %a = mul nsw i32 %i, %x
  %b = mul nsw i32 %a, %y
  %j = call i32 @next(i32 %b)
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @strict(
; CHECK-NEXT: fadd float %z, %y
define float @strict(float %x, float %y, float %z) {
  %a = fadd float %z, %y
  %b = fadd float %a, %x
  ret float %b
}
