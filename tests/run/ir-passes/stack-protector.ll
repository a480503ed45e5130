; A function that stays within its buffer returns; one that runs past it is stopped.
; OUT: returned
; OUT: smashed
; EXIT: 3

@returned = constant [9 x i8] c"returned\00"
@smashed = constant [8 x i8] c"smashed\00"
declare i32 @puts(ptr)
declare ptr @memset(ptr, i32, i64)
declare void @exit(i32)

define void @__stack_chk_fail() {
  call i32 @puts(ptr @smashed)
  call void @exit(i32 3)
  unreachable
}

define void @fill(i64 %length) noinline ssp {
  %buffer = alloca [16 x i8]
  call ptr @memset(ptr %buffer, i32 65, i64 %length)
  ret void
}

define i32 @main() {
  call void @fill(i64 16)
  call i32 @puts(ptr @returned)
  call void @fill(i64 48)
  ret i32 0
}
