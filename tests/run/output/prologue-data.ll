; Prologue data is executed: here it is a jump over a number that the program reads.
; TARGET: x86_64
; EXIT: 42

define i32 @forty() noinline prologue <{ i8, i8, i32 }> <{ i8 235, i8 4, i32 2 }> {
  ret i32 40
}

define i32 @main() {
  %forty = call i32 @forty()
  %two = load i32, ptr getelementptr (i8, ptr @forty, i64 2), align 1
  %sum = add i32 %forty, %two
  ret i32 %sum
}
