; A function with `alignstack` makes its calls with the stack aligned to that many bytes.
; TARGET: x86_64
; EXIT: 0

define i64 @misalignment() noinline {
  %link = call ptr @llvm.addressofreturnaddress()
  %address = ptrtoint ptr %link to i64
  %stack = add i64 %address, 8
  %low = and i64 %stack, 255
  ret i64 %low
}

define i64 @aligned() noinline alignstack(256) {
  %low = call i64 @misalignment()
  ret i64 %low
}

define i32 @main() {
  %first = call i64 @aligned()
  %size = load volatile i64, ptr @step
  %gap = alloca i8, i64 %size
  store volatile i8 0, ptr %gap
  %second = call i64 @aligned()
  %either = or i64 %first, %second
  %status = trunc i64 %either to i32
  ret i32 %status
}

@step = global i64 16
