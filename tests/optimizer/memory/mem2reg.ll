; RUN: -passes=mem2reg

; CHECK-LABEL: @count(
; CHECK-NOT: alloca
; CHECK: [[I:%.*]] = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK-NEXT: %next = add i32 [[I]], 1
; CHECK: ret i32 %next
define i32 @count(i32 %n) {
entry:
  %i = alloca i32
  %unread = alloca i32
  store i32 0, ptr %i
  br label %loop
loop:
  %old = load i32, ptr %i
  %next = add i32 %old, 1
  store i32 %next, ptr %i
  store i32 %next, ptr %unread
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  %result = load i32, ptr %i
  ret i32 %result
}

; CHECK-LABEL: @indirect(
; CHECK-NEXT: ret i32 7
define i32 @indirect() {
  %value = alloca i32
  %pointer = alloca ptr
  store ptr %value, ptr %pointer
  %p = load ptr, ptr %pointer
  store i32 7, ptr %p
  %result = load i32, ptr %value
  ret i32 %result
}

; CHECK-LABEL: @kept(
; CHECK-NEXT: %volatile = alloca
; CHECK-NEXT: %punned = alloca
define float @kept() {
  %volatile = alloca i32
  %punned = alloca i32
  store volatile i32 1, ptr %volatile
  store i32 1, ptr %punned
  %result = load float, ptr %punned
  ret float %result
}
