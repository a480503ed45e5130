; for (i...) for (j...) { sum = 0; for (k...) sum += a[i][k] * b[k][j]; c[i][j] = sum; }
source_filename = "product.c"
target triple = "x86_64-unknown-linux-gnu"

define void @product(i64 %n, ptr %a, ptr %b, ptr %c) {
entry:
  br label %rows
rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.end ]
  %has.row = icmp slt i64 %i, %n
  br i1 %has.row, label %columns, label %done
columns:
  %j = phi i64 [ 0, %rows ], [ %j.next, %save ]
  %i.n = mul nsw i64 %i, %n
  %has.column = icmp slt i64 %j, %n
  br i1 %has.column, label %terms, label %row.end
terms:
  %k = phi i64 [ 0, %columns ], [ %k.next, %term ]
  %partial = phi double [ 0.0, %columns ], [ %more, %term ]
  %has.term = icmp slt i64 %k, %n
  br i1 %has.term, label %term, label %save
term:
  %ik = add nsw i64 %i.n, %k
  %a.ik = getelementptr inbounds double, ptr %a, i64 %ik
  %k.n = mul nsw i64 %k, %n
  %kj = add nsw i64 %k.n, %j
  %b.kj = getelementptr inbounds double, ptr %b, i64 %kj
  %left = load double, ptr %a.ik
  %right = load double, ptr %b.kj
  %both = fmul double %left, %right
  %more = fadd double %partial, %both
  %k.next = add nsw i64 %k, 1
  br label %terms
save:
  %ij = add nsw i64 %i.n, %j
  %c.ij = getelementptr inbounds double, ptr %c, i64 %ij
  store double %partial, ptr %c.ij
  %j.next = add nsw i64 %j, 1
  br label %columns
row.end:
  %i.next = add nsw i64 %i, 1
  br label %rows
done:
  ret void
}
