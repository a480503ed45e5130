; -fsanitize=function finds a mark and the hash of the type in the two words before a function.
; EXIT: 42

define void @checked() !func_sanitize !0 {
  ret void
}

define i32 @main() {
  %mark = load i32, ptr getelementptr (i8, ptr @checked, i64 -8)
  %hash = load i32, ptr getelementptr (i8, ptr @checked, i64 -4)
  %rest = add i32 %mark, 1056584962
  %status = add i32 %rest, %hash
  ret i32 %status
}

!0 = !{i32 -1056584962, i32 42}
