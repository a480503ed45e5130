; RUN: -passes=adce
; CHECK-LABEL: @dead_branch(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %join
; CHECK-LABEL: @live_phi(
; CHECK: br i1 %c
; CHECK-LABEL: @idle_loop(
; CHECK-NOT: %sum
; CHECK: br i1 %goes_on
; CHECK-LABEL: @never_returns(
; CHECK: br i1 %c, label %spin, label %done

; RUN: -passes=adce -adce-remove-loops
; CHECK-LABEL: @idle_loop(
; CHECK-NOT: br i1
; CHECK-LABEL: @never_returns(
; CHECK: br i1 %c, label %spin, label %done

; RUN: -passes=adce -adce-remove-control-flow=false
; CHECK-LABEL: @dead_branch(
; CHECK: br i1 %c
; CHECK-NOT: mul

; RUN: -passes=adce -stats -disable-output
; CHECK: 1 adce - Number of branch instructions removed
; CHECK: 5 adce - Number of instructions removed

define i32 @dead_branch(i32 %x) {
entry:
  %c = icmp eq i32 %x, 0
  br i1 %c, label %side, label %join
side:
  %square = mul i32 %x, %x
  br label %join
join:
  %unused = phi i32 [%square, %side], [0, %entry]
  ret i32 %x
}

define i32 @live_phi(i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %r = phi i32 [1, %side], [0, %entry]
  ret i32 %r
}

define void @idle_loop(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%more, %loop]
  %more = add i32 %sum, %i
  %next = add i32 %i, 1
  %goes_on = icmp ne i32 %next, %n
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}

define void @never_returns(i1 %c) {
entry:
  br i1 %c, label %spin, label %done
spin:
  br label %spin
done:
  ret void
}
