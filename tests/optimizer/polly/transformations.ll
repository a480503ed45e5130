; RUN: -disable-output -polly-process-unprofitable -passes='polly-optree,polly-simplify,polly-dce<print>'

; A load is repeated where it is needed, and a stored value is loaded back. What has been overwritten needs its variable.
; CHECK-LABEL: function 'forward'
; CHECK: S0: [[OLD:A[0-9]]] = A0[i0]
; CHECK: S1: A0[i0] = mul(A1[i0], 3)
; CHECK: S2: A2[i0] = add(add([[OLD]], A1[i0]), A0[i0])
; CHECK-NOT: S3
define void @forward(ptr %a, ptr %b, ptr %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %a.i = getelementptr i32, ptr %a, i64 %i
  %b.i = getelementptr i32, ptr %b, i64 %i
  %c.i = getelementptr i32, ptr %c, i64 %i
  %old = load i32, ptr %a.i
  %other = load i32, ptr %b.i
  %new = mul i32 %other, 3
  store i32 %new, ptr %a.i
  %part = add i32 %old, %other
  %all = add i32 %part, %new
  store i32 %all, ptr %c.i
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The next iteration overwrites all but the last of the second stores.
; CHECK-LABEL: function 'dead'
; CHECK: S0: A0[i0] = 1
; CHECK-NEXT: 0 <= i0 <= 99
; CHECK: S1: A0[i0 + 1] = 2
; CHECK-NEXT: for { [99] }
define void @dead(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %here = getelementptr i32, ptr %a, i64 %i
  %there = getelementptr i32, ptr %a, i64 %next
  store i32 1, ptr %here
  store i32 2, ptr %there
  %more = icmp ne i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; An element that each iteration writes before reading gets a copy for each, and its last value is stored back.
; RUN: -disable-output -polly-process-unprofitable -passes='polly-mse<print>'
; CHECK-LABEL: function 'scratch'
; CHECK: S0: [[COPIES:A[0-9]]][i0][0] = i0
; CHECK: S1: A0[0] = [[COPIES]][i0][0]
; CHECK-NEXT: for [p0] -> { [-1 + p0] : p0 > 0 }
; CHECK: S2: A1[i0] = [[COPIES]][i0][0]
; A bound that wraps, or that the counter never meets, is left to the original.
; RUN: -disable-output -polly-process-unprofitable -passes='polly-scops<print>'
; CHECK-LABEL: function 'scratch'
; CHECK: Invalid for [p0] -> { : p0 <= 0 }
define void @scratch(i64 %n, ptr %scratch, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr %scratch
  %value = load i64, ptr %scratch
  %b.i = getelementptr i64, ptr %b, i64 %i
  store i64 %value, ptr %b.i
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
