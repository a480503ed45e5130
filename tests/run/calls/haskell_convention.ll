; All ten integer registers of the convention rotate, through a million jumps.
; TARGET: x86_64
; OUT: 2 3 4 5 6 7 8 9 1 500000
@format = private constant [40 x i8] c"%ld %ld %ld %ld %ld %ld %ld %ld %ld %g\0A\00"
declare i32 @printf(ptr, ...)

define ghccc void @step(i64 %left, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, double %sum) nounwind {
  %done = icmp eq i64 %left, 0
  br i1 %done, label %exit, label %again
again:
  %fewer = sub i64 %left, 1
  %more = fadd double %sum, 0.5
  tail call ghccc void @step(i64 %fewer, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %a, double %more)
  ret void
exit:
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, double %sum)
  ret void
}

define i32 @main() {
  call ghccc void @step(i64 1000000, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, double 0.0)
  ret i32 0
}
