; The place of a key in a sorted array, or -1.
define i64 @search(ptr %array, i64 %count, i32 %key) {
entry:
  br label %test

test:
  %low = phi i64 [ 0, %entry ], [ %low, %left ], [ %next, %right ]
  %high = phi i64 [ %count, %entry ], [ %middle, %left ], [ %high, %right ]
  %is_empty = icmp uge i64 %low, %high
  br i1 %is_empty, label %done, label %probe

probe:
  %sum = add i64 %low, %high
  %middle = lshr i64 %sum, 1
  %place = getelementptr i32, ptr %array, i64 %middle
  %found = load i32, ptr %place
  %is_equal = icmp eq i32 %found, %key
  br i1 %is_equal, label %done, label %choose

choose:
  %is_less = icmp slt i32 %found, %key
  br i1 %is_less, label %right, label %left

left:
  br label %test

right:
  %next = add i64 %middle, 1
  br label %test

done:
  %result = phi i64 [ -1, %test ], [ %middle, %probe ]
  ret i64 %result
}
