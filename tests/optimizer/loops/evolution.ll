; RUN: opt-rs '-passes=print<scalar-evolution>' -disable-output %s

; CHECK-LABEL: expressions for: @guarded
; CHECK: %i --> {0,+,1}<%loop> U: [0,2147483646]
; CHECK: %address --> {(8 + %p),+,4}<%loop>
; CHECK: backedge-taken count is (-1 + %n)
; CHECK: constant max backedge-taken count is 2147483646
define void @guarded(ptr %p, i32 %n) {
entry:
  %runs = icmp sgt i32 %n, 0
  br i1 %runs, label %before, label %exit
before:
  br label %loop
loop:
  %i = phi i32 [ 0, %before ], [ %next, %loop ]
  %index = add nsw i32 %i, 2
  %address = getelementptr i32, ptr %p, i32 %index
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A step of 2 may jump over the limit, and then the extension starts again at 0.
; CHECK-LABEL: expressions for: @may_wrap
; CHECK: %wide --> (zext i8 {0,+,2}<%loop> to i64)
; CHECK: backedge-taken count is unknown
define void @may_wrap(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %wide = zext i8 %i to i64
  %next = add i8 %i, 2
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; 3 * 171 is 1 modulo 256.
; CHECK-LABEL: expressions for: @two_exits
; CHECK: backedge-taken count is (-85 umin %n)
; CHECK-NEXT: exit count for %loop: 171
; CHECK-NEXT: exit count for %latch: %n
; CHECK-NEXT: constant max backedge-taken count is 171
define void @two_exits(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %left = phi i8 [ %n, %entry ], [ %fewer, %latch ]
  %hit = icmp eq i8 %i, 1
  br i1 %hit, label %exit, label %latch
latch:
  %next = add i8 %i, 3
  %fewer = add i8 %left, -1
  %more = icmp ne i8 %left, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: expressions for: @shifts
; CHECK: backedge-taken count is 7
define void @shifts() {
entry:
  br label %loop
loop:
  %bit = phi i32 [ 1, %entry ], [ %next, %loop ]
  %next = shl i32 %bit, 1
  %more = icmp ult i32 %next, 256
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The flag of one counter says nothing of its twin, since nothing minds if the former is poison.
; CHECK-LABEL: expressions for: @twins
; CHECK: %wide_flagged --> {0,+,1}<%loop>
; CHECK: %wide_plain --> (sext i8 {0,+,1}<%loop> to i64)
declare i1 @more()
define void @twins() {
entry:
  br label %loop
loop:
  %flagged = phi i8 [ 0, %entry ], [ %next_flagged, %loop ]
  %plain = phi i8 [ 0, %entry ], [ %next_plain, %loop ]
  %wide_flagged = sext i8 %flagged to i64
  %wide_plain = sext i8 %plain to i64
  %next_flagged = add nsw i8 %flagged, 1
  %next_plain = add i8 %plain, 1
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
