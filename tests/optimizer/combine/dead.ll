; RUN: -passes=dce
; CHECK-LABEL: @unused(
; CHECK-NEXT: load volatile
; CHECK-NEXT: ret void
define void @unused(ptr %p) {
  %kept = load volatile i32, ptr %p
  %plain = load i32, ptr %p
  %sum = add i32 %kept, %plain
  ret void
}

; RUN: -passes=bdce
; CHECK-LABEL: @low_byte(
; CHECK: %wide = zext i8 %x to i32
; CHECK: %next = add i32 %sum, %wide
; CHECK-NOT: and
; CHECK: ret i8
define i8 @low_byte(i8 %x, i1 %c) {
entry:
  %wide = sext i8 %x to i32
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %masked, %loop ]
  %next = add nsw i32 %sum, %wide
  %masked = and i32 %next, 65535
  br i1 %c, label %loop, label %done
done:
  %result = trunc i32 %masked to i8
  ret i8 %result
}

; CHECK-LABEL: @reads_the_sign(
; CHECK-NEXT: sext
define i8 @reads_the_sign(i8 %x) {
  %wide = sext i8 %x to i32
  %shifted = lshr i32 %wide, 1
  %result = trunc i32 %shifted to i8
  ret i8 %result
}
