; RUN: -O3 -filetype=null -print-after=codegenprepare

; CHECK-LABEL: @shared_return(
; CHECK: %result = tail call i32 @callee()
; CHECK-NEXT: ret i32 %result
define i32 @shared_return(i1 %choice) {
entry:
  br i1 %choice, label %call, label %exit
call:
  %result = tail call i32 @callee()
  br label %exit
exit:
  %value = phi i32 [ 0, %entry ], [ %result, %call ]
  ret i32 %value
}

; CHECK-LABEL: @other_result(
; CHECK: tail call i32 @callee()
; CHECK-NEXT: br label %exit
define i32 @other_result(i1 %choice) {
entry:
  br i1 %choice, label %call, label %exit
call:
  %result = tail call i32 @callee()
  br label %exit
exit:
  %value = phi i32 [ 0, %entry ], [ 1, %call ]
  ret i32 %value
}

; CHECK-LABEL: @carry(
; CHECK: uadd.with.overflow
; CHECK-NOT: icmp
define i64 @carry(i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  %wrapped = icmp ult i64 %sum, %a
  %result = select i1 %wrapped, i64 -1, i64 %sum
  ret i64 %result
}

; CHECK-LABEL: @borrow(
; CHECK: usub.with.overflow
; CHECK-NOT: icmp
define i32 @borrow(i32 %a, i32 %b) {
  %is_less = icmp ult i32 %a, %b
  %difference = sub i32 %a, %b
  %result = select i1 %is_less, i32 7, i32 %difference
  ret i32 %result
}

; CHECK-LABEL: @no_borrow(
; CHECK-NOT: with.overflow
; CHECK: icmp ult
define i32 @no_borrow(i32 %a, i32 %b) {
  %is_less = icmp ult i32 %b, %a
  %difference = sub i32 %a, %b
  %result = select i1 %is_less, i32 7, i32 %difference
  ret i32 %result
}

; The block that only chooses goes, and the one that holds the constant stays.
; CHECK-LABEL: @forwarding(
; CHECK-NOT: inner:
; CHECK: phi i32 [ 3, %constant ], [ %a, %left ], [ %b, %right ]
define i32 @forwarding(i32 %a, i32 %b, i1 %first, i1 %second) {
entry:
  br i1 %first, label %left, label %constant
left:
  br i1 %second, label %inner, label %right
right:
  call i32 @callee()
  br label %inner
inner:
  %chosen = phi i32 [ %a, %left ], [ %b, %right ]
  br label %exit
constant:
  br label %exit
exit:
  %value = phi i32 [ %chosen, %inner ], [ 3, %constant ]
  ret i32 %value
}

; CHECK-LABEL: @indirect_join(
; CHECK: indirectbr ptr %address, [label %plain, label %[[LANDING:\d+]]
; CHECK: phi i32 [ 1, %[[LANDING]] ], [ 2, %plain ]
define i32 @indirect_join(i1 %choice) {
entry:
  %address = select i1 %choice, ptr blockaddress(@indirect_join, %plain), ptr blockaddress(@indirect_join, %join)
  indirectbr ptr %address, [label %plain, label %join]
plain:
  br label %join
join:
  %value = phi i32 [ 1, %entry ], [ 2, %plain ]
  ret i32 %value
}

declare i32 @callee()
