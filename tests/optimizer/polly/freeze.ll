; RUN: -disable-output -polly-process-unprofitable -passes='polly-optree,polly-simplify<print>'

; All users of a frozen value must see the same choice, so it is not computed again for each.
; CHECK: S0: [[FIXED:A[0-9]]] = freeze(A0[i0])
; CHECK: S1: A1[i0] = add([[FIXED]], 1)
; CHECK: S2: A2[i0] = add([[FIXED]], -1)
define void @frozen(ptr %a, ptr %b, ptr %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %a.i = getelementptr i32, ptr %a, i64 %i
  %b.i = getelementptr i32, ptr %b, i64 %i
  %c.i = getelementptr i32, ptr %c, i64 %i
  %maybe = load i32, ptr %a.i
  %fixed = freeze i32 %maybe
  %above = add i32 %fixed, 1
  store i32 %above, ptr %b.i
  %below = add i32 %fixed, -1
  store i32 %below, ptr %c.i
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}
