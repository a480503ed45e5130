; Ten million calls in each chain, which would overflow the stack unless all are jumps.
; OUT: tailcc 30000036
; OUT: musttail 2 1 10000000
; OUT: variadic 1 2.5 three
@tail.format = private constant [12 x i8] c"tailcc %ld\0A\00"
@must.format = private constant [22 x i8] c"musttail %ld %ld %ld\0A\00"
@variadic.format = private constant [19 x i8] c"variadic %d %g %s\0A\00"
@three = private constant [6 x i8] c"three\00"
@many.address = global ptr @many
declare i32 @printf(ptr, ...)

; The area of arguments grows and shrinks in turn.
define tailcc i64 @few(i64 %left, i64 %sum) noinline {
  %callee = load volatile ptr, ptr @many.address
  %result = tail call tailcc i64 %callee(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 %left, i64 %sum, i64 3)
  ret i64 %result
}

define tailcc i64 @many(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %left, i64 %sum, i64 %step) noinline {
  %done = icmp eq i64 %left, 0
  br i1 %done, label %exit, label %again
again:
  %fewer = sub i64 %left, 1
  %more = add i64 %sum, %step
  %result = tail call tailcc i64 @few(i64 %fewer, i64 %more)
  ret i64 %result
exit:
  %ab = add i64 %a, %b
  %cd = add i64 %c, %d
  %ef = add i64 %e, %f
  %gh = add i64 %g, %h
  %early = add i64 %ab, %cd
  %late = add i64 %ef, %gh
  %all = add i64 %early, %late
  %total = add i64 %all, %sum
  ret i64 %total
}

; Two stack arguments change places an odd number of times.
define void @swap([8 x i64] %registers, i64 %x, i64 %y, i64 %count) noinline {
  %done = icmp eq i64 %count, 10000000
  br i1 %done, label %exit, label %again
again:
  %next = add i64 %count, 1
  musttail call void @swap([8 x i64] %registers, i64 %y, i64 %x, i64 %next)
  ret void
exit:
  call i32 (ptr, ...) @printf(ptr @must.format, i64 %x, i64 %y, i64 %count)
  ret void
}

define i32 @forward(ptr %ignored, ...) noinline {
  %result = musttail call i32 (ptr, ...) @printf(ptr @variadic.format, ...)
  ret i32 %result
}

define i32 @main() {
  %sum = call tailcc i64 @few(i64 10000000, i64 0)
  call i32 (ptr, ...) @printf(ptr @tail.format, i64 %sum)
  call void @swap([8 x i64] zeroinitializer, i64 1, i64 2, i64 1)
  call i32 (ptr, ...) @forward(ptr null, i32 1, double 2.5, ptr @three)
  ret i32 0
}
