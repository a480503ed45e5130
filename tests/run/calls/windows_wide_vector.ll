; A vector goes as the address of a copy, which is aligned to its size at either parity of the stack.
; TARGET: x86_64
; REQUIRES: cpu:avx
; FLAGS: -mattr=+avx
; EXIT: 14
define win64cc i64 @inspect(ptr %copy) noinline {
  %address = ptrtoint ptr %copy to i64
  %misalignment = and i64 %address, 31
  %place = getelementptr i64, ptr %copy, i64 3
  %last = load i64, ptr %place
  %sum = add i64 %misalignment, %last
  ret i64 %sum
}

define i64 @pass() noinline {
  %result = call win64cc i64 @inspect(<4 x i64> <i64 0, i64 0, i64 0, i64 7>)
  ret i64 %result
}

define i32 @main(i32 %one) {
  %first = call i64 @pass()
  %shift = alloca i128, i32 %one
  store volatile i8 0, ptr %shift
  %second = call i64 @pass()
  %sum = add i64 %first, %second
  %status = trunc i64 %sum to i32
  ret i32 %status
}
