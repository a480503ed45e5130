; Loops whose bounds would wrap if they were scaled to the step of an address.
; OUT: 9
; OUT: 200
; OUT: 43
; OUT: 7 6

@table = internal global [256 x [4 x i32]] zeroinitializer
@one = private constant [5 x i8] c"%ld\0A\00"
@two = private constant [9 x i8] c"%ld %ld\0A\00"
declare i32 @printf(ptr, ...)

; The bound 2^60 + 2, times 16, is the offset of element 2.
define i64 @find(ptr %base, i64 %bound) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %cell = getelementptr [4 x i32], ptr %base, i64 %i
  %value = load i32, ptr %cell
  %is_found = icmp ne i32 %value, 0
  br i1 %is_found, label %exit, label %latch
latch:
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %bound
  br i1 %done, label %exit, label %loop
exit:
  %result = phi i32 [ %value, %loop ], [ -1, %latch ]
  %wide = sext i32 %result to i64
  ret i64 %wide
}

; A counter of one byte that goes round through zero.
define i64 @narrow(ptr %base, i8 %first, i8 %last) noinline {
entry:
  br label %loop
loop:
  %count = phi i8 [ %first, %entry ], [ %count.next, %loop ]
  %cell = phi ptr [ %base, %entry ], [ %cell.next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %sum.next, %loop ]
  store i32 1, ptr %cell
  %value = load volatile i32, ptr %cell
  %wide = zext i32 %value to i64
  %sum.next = add i64 %sum, %wide
  %cell.next = getelementptr i8, ptr %cell, i64 16
  %count.next = add i8 %count, 1
  %done = icmp eq i8 %count.next, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %sum.next
}

; A step of 6 meets its bound only after going round: 43 * 6 is 258.
define i64 @odd_step(ptr %base, i8 %last) noinline {
entry:
  br label %loop
loop:
  %count = phi i8 [ 0, %entry ], [ %count.next, %loop ]
  %cell = phi ptr [ %base, %entry ], [ %cell.next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %sum.next, %loop ]
  store i8 1, ptr %cell
  %value = load volatile i8, ptr %cell
  %wide = zext i8 %value to i64
  %sum.next = add i64 %sum, %wide
  %cell.next = getelementptr i8, ptr %cell, i64 12
  %count.next = add i8 %count, 6
  %done = icmp eq i8 %count.next, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %sum.next
}

define void @both_values(i64 %count) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  call i32 (ptr, ...) @printf(ptr @two, i64 %next, i64 %i)
  ret void
}

define i32 @main() {
  store i32 9, ptr getelementptr ([4 x i32], ptr @table, i64 5)
  %found = call i64 @find(ptr @table, i64 1152921504606846978)
  call i32 (ptr, ...) @printf(ptr @one, i64 %found)
  %narrow = call i64 @narrow(ptr @table, i8 100, i8 44)
  call i32 (ptr, ...) @printf(ptr @one, i64 %narrow)
  %odd = call i64 @odd_step(ptr @table, i8 2)
  call i32 (ptr, ...) @printf(ptr @one, i64 %odd)
  call void @both_values(i64 7)
  ret i32 0
}
