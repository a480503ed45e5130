#!/bin/bash
# Prints a module whose functions have loops, call one another in many waves, and need new declarations and tables.
echo 'declare void @use(ptr, i32)'
echo 'define i32 @f0(ptr %p, i32 %n) { ret i32 %n }'
for ((n = 1; n < 400; n++)); do
  cat <<END
define $( ((n % 3)) && echo internal) i32 @f$n(ptr %p, i32 %n) {
entry:
  %slot = alloca [$n x i32]
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i32, ptr %p, i32 %i
  store i32 0, ptr %element
  %next = add nsw i32 %i, 1
  %is_done = icmp sge i32 %next, %n
  br i1 %is_done, label %choose, label %loop
choose:
  switch i32 %n, label %done [ i32 1, label %one  i32 2, label %two  i32 3, label %three  i32 4, label %one ]
one:
  br label %done
two:
  br label %done
three:
  br label %done
done:
  %chosen = phi i32 [ 5, %choose ], [ $n, %one ], [ 17, %two ], [ -$n, %three ]
  call void @use(ptr %slot, i32 %chosen)
  %first = call i32 @f$((n / 2))(ptr %p, i32 %chosen)
  %second = call i32 @f$((n / 7))(ptr %slot, i32 %first)
  ret i32 %second
}
END
done
