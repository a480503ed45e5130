; Prologue data is executed: here it is a branch over a number that the program reads.
; TARGET: aarch64
; EXIT: 42

define i32 @forty() noinline prologue { i32, i32 } { i32 u0x14000002, i32 2 } {
  ret i32 40
}

define i32 @main() {
  %forty = call i32 @forty()
  %two = load i32, ptr getelementptr (i8, ptr @forty, i64 4)
  %sum = add i32 %forty, %two
  ret i32 %sum
}
