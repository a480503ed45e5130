; RUN: -passes=polly

; The interchange turns the updates of each x[i + j] around. The old first one may be all that kept it within the range.
; CHECK: = call i32 @llvm.smax.i32(i32 %{{[0-9]+}}, i32 %{{[0-9]+}})
define void @diagonal_maxima(ptr noalias %x, ptr noalias %a) {
entry:
  br label %columns
columns:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %rows
rows:
  %j = phi i64 [ 0, %columns ], [ %j.next, %rows ]
  %a.j.i = getelementptr inbounds [1000 x i32], ptr %a, i64 %j, i64 %i
  %element = load i32, ptr %a.j.i
  %diagonal = add nuw nsw i64 %i, %j
  %x.diagonal = getelementptr inbounds i32, ptr %x, i64 %diagonal
  %old = load i32, ptr %x.diagonal
  %new = call noundef range(i32 0, 100) i32 @llvm.smax.i32(i32 noundef %old, i32 %element)
  store i32 %new, ptr %x.diagonal
  %j.next = add nuw nsw i64 %j, 1
  %more = icmp ne i64 %j.next, 1000
  br i1 %more, label %rows, label %latch
latch:
  %i.next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %i.next, 1000
  br i1 %again, label %columns, label %done
done:
  ret void
}
