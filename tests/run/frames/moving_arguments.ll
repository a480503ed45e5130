; Tail calls whose stack arguments grow, shrink and change places, from frames with and without a frame pointer. Ten
; million of them would overflow the stack if any left a word behind.
; OUT: 10000000
; OUT: 21
; OUT: 5

@format = private constant [5 x i8] c"%ld\0A\00"

declare i32 @printf(ptr, ...)

define internal i64 @identity(i64 %n) noinline {
  ret i64 %n
}

define internal tailcc i64 @narrow(i64 %left, i64 %sum) noinline {
entry:
  %is_done = icmp eq i64 %left, 0
  br i1 %is_done, label %done, label %again
again:
  %one = call i64 @identity(i64 1)
  %result = musttail call tailcc i64 @wide(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0,
                                           i64 %left, i64 %sum, i64 %one)
  ret i64 %result
done:
  ret i64 %sum
}

define internal tailcc i64 @wide(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 %left, i64 %sum, i64 %step)
    noinline "frame-pointer"="all" {
  %same = call i64 @identity(i64 %step)
  %fewer = sub i64 %left, %same
  %more = add i64 %sum, %step
  %result = musttail call tailcc i64 @narrow(i64 %fewer, i64 %more)
  ret i64 %result
}

define internal i64 @digits(i64, i64, i64, i64, i64, i64, i64 %tens, i64 %ones) noinline {
  %scaled = mul i64 %tens, 10
  %number = add i64 %scaled, %ones
  ret i64 %number
}

define internal i64 @exchange(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %first, i64 %second) noinline {
  %result = musttail call i64 @digits(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %second, i64 %first)
  ret i64 %result
}

; It pops more than a return instruction can.
define internal tailcc i64 @first_word(ptr byval([9000 x i64]) align 8 %words) noinline {
  %word = load i64, ptr %words
  ret i64 %word
}

define i32 @main() {
  %words = alloca [9000 x i64]
  %sum = call tailcc i64 @narrow(i64 10000000, i64 0)
  call i32 (ptr, ...) @printf(ptr @format, i64 %sum)
  %number = call i64 @exchange(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 1, i64 2)
  call i32 (ptr, ...) @printf(ptr @format, i64 %number)
  store i64 5, ptr %words
  %word = call tailcc i64 @first_word(ptr byval([9000 x i64]) align 8 %words)
  call i32 (ptr, ...) @printf(ptr @format, i64 %word)
  ret i32 0
}
