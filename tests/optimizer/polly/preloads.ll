; A bound in memory is not loaded before the new loops unless the original would load it, or it is sure to be there.
; RUN: opt-rs %s -passes=polly -polly-process-unprofitable -verify-each -pass-remarks=polly-codegen -o new.bc
; CHECK: the loop at %rows of function 'promised' has been given new loops
; CHECK: the loop at %rows of function 'wrapped' has been given new loops
; RUN: llc-rs new.bc -relocation-model=pic -filetype=obj -o new.o && cc new.o -o program && ./program
; CHECK: sum 61

@format = private constant [10 x i8] c"sum %.0f\0A\00"
@cells = global [64 x [64 x double]] zeroinitializer
@seven = global i64 7
@reference = global ptr null

declare i32 @printf(ptr, ...)

; The reference is valid only where the program loads it.
define void @promised(i64 %n) {
entry:
  br label %rows
rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.end ]
  %has.row = icmp slt i64 %i, %n
  br i1 %has.row, label %row, label %done
row:
  %bound = load ptr, ptr @reference, !dereferenceable !0, !align !0
  %m = load i64, ptr %bound, !tbaa !1
  br label %columns
columns:
  %j = phi i64 [ 0, %row ], [ %j.next, %column ]
  %has.column = icmp slt i64 %j, %m
  br i1 %has.column, label %column, label %row.end
column:
  %cell = getelementptr inbounds [64 x double], ptr @cells, i64 %j, i64 %i
  store double 1.0, ptr %cell, !tbaa !2
  %j.next = add nsw i64 %j, 1
  br label %columns
row.end:
  %i.next = add nsw i64 %i, 1
  br label %rows
done:
  ret void
}

; With a negative %k the model takes the branch, and the program does not. The inner loop rules out such a %k as well,
; but by a check that needs the bound.
define void @wrapped(i64 %n, i32 %k, ptr %bound) {
entry:
  br label %rows
rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.end ]
  %has.row = icmp slt i64 %i, %n
  br i1 %has.row, label %test, label %done
test:
  %unsigned = zext i32 %k to i64
  %place = add nsw i64 %unsigned, %i
  %is.near = icmp slt i64 %place, 50
  br i1 %is.near, label %row, label %row.end
row:
  %m = load i64, ptr %bound, !tbaa !1
  %signed = sext i32 %k to i64
  br label %columns
columns:
  %j = phi i64 [ 0, %row ], [ %j.next, %columns ]
  %cell = getelementptr inbounds [64 x double], ptr @cells, i64 %j, i64 %i
  %old = load double, ptr %cell, !tbaa !2
  %new = fadd double %old, 2.0
  store double %new, ptr %cell, !tbaa !2
  %j.next = add nsw i64 %j, 1
  %below.m = icmp slt i64 %j.next, %m
  %below.k = icmp slt i64 %j.next, %signed
  %more = and i1 %below.m, %below.k
  br i1 %more, label %columns, label %row.end
row.end:
  %i.next = add nsw i64 %i, 1
  br label %rows
done:
  ret void
}

define i32 @main() {
entry:
  call void @promised(i64 0)
  store ptr @seven, ptr @reference
  call void @promised(i64 3)
  call void @wrapped(i64 5, i32 -1, ptr null)
  call void @wrapped(i64 5, i32 4, ptr @seven)
  br label %add
add:
  %i = phi i64 [ 0, %entry ], [ %i.next, %add ]
  %partial = phi double [ 0.0, %entry ], [ %sum, %add ]
  %cell = getelementptr double, ptr @cells, i64 %i
  %term = load volatile double, ptr %cell
  %sum = fadd double %partial, %term
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, 4096
  br i1 %more, label %add, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, double %sum)
  ret i32 0
}

!0 = !{i64 8}
!1 = !{!3, !3, i64 0}
!2 = !{!4, !4, i64 0}
!3 = !{!"long", !5}
!4 = !{!"double", !5}
!5 = !{!"root"}
