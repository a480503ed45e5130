; RUN: -O2
declare void @report()

; CHECK-LABEL: flag_in_memory:
; CHECK: testb $4, 1(%rdi)
define void @flag_in_memory(ptr %address) {
  %word = load i32, ptr %address
  %bit = and i32 %word, 1024
  %is_clear = icmp eq i32 %bit, 0
  br i1 %is_clear, label %done, label %set
set:
  call void @report()
  br label %done
done:
  ret void
}

; CHECK-LABEL: count_down:
; CHECK: dec
; CHECK-NEXT: jne
define void @count_down(ptr %address, i64 %count) {
entry:
  br label %loop
loop:
  %left = phi i64 [%count, %entry], [%fewer, %loop]
  store volatile i32 0, ptr %address
  %fewer = add i64 %left, -1
  %is_done = icmp eq i64 %fewer, 0
  br i1 %is_done, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: checked_sum:
; CHECK: addl
; CHECK-NOT: set
; CHECK: cmovo
define i32 @checked_sum(i32 %left, i32 %right, i32 %instead) {
  %both = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %left, i32 %right)
  %sum = extractvalue {i32, i1} %both, 0
  %overflowed = extractvalue {i32, i1} %both, 1
  %result = select i1 %overflowed, i32 %instead, i32 %sum
  ret i32 %result
}

; CHECK-LABEL: two_choices:
; CHECK: cmp
; CHECK-NOT: cmp
; CHECK: ret
define {i64, i64} @two_choices(i64 %left, i64 %right) {
  %is_less = icmp slt i64 %left, %right
  %low = select i1 %is_less, i64 %left, i64 %right
  %high = select i1 %is_less, i64 %right, i64 %left
  %first = insertvalue {i64, i64} poison, i64 %low, 0
  %both = insertvalue {i64, i64} %first, i64 %high, 1
  ret {i64, i64} %both
}

; CHECK-LABEL: add_truth:
; CHECK: cmpl %edx, %esi
; CHECK: adcl $0,
define i32 @add_truth(i32 %sum, i32 %left, i32 %right) {
  %is_below = icmp ult i32 %left, %right
  %step = zext i1 %is_below to i32
  %result = add i32 %sum, %step
  ret i32 %result
}

; CHECK-LABEL: zero:
; CHECK: xorl %eax, %eax
define i64 @zero() {
  ret i64 0
}
