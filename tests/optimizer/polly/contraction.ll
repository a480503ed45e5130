; RUN: -disable-output -passes='polly-privatize,polly-opt-isl,polly-dependences<print>'

; The schedule has no use for the copies of %old. Without them, a row must end before the next one assigns it.
; CHECK: S2 -> S0:
define void @spread(ptr %a, ptr %b) {
entry:
  br label %rows
rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.end ]
  %a.i = getelementptr i32, ptr %a, i64 %i
  %old = load i32, ptr %a.i
  store i32 0, ptr %a.i
  br label %columns
columns:
  %j = phi i64 [ 0, %rows ], [ %j.next, %columns ]
  %b.ij = getelementptr [100 x i32], ptr %b, i64 %i, i64 %j
  store i32 %old, ptr %b.ij
  %j.next = add i64 %j, 1
  %more.columns = icmp ne i64 %j.next, 100
  br i1 %more.columns, label %columns, label %row.end
row.end:
  %i.next = add i64 %i, 1
  %more.rows = icmp ne i64 %i.next, 100
  br i1 %more.rows, label %rows, label %done
done:
  ret void
}
