; A trampoline calls its function with the chain that it was given.
; EXIT: 42
declare ptr @mmap(ptr, i64, i32, i32, i32, i64)

define i32 @nested(i32 %addend, ptr nest %chain) {
  %captured = load i32, ptr %chain
  %sum = add i32 %captured, %addend
  ret i32 %sum
}

define i32 @main() {
  %variable = alloca i32
  store i32 40, ptr %variable
  %code = call ptr @mmap(ptr null, i64 4096, i32 7, i32 34, i32 -1, i64 0)
  call void @llvm.init.trampoline(ptr %code, ptr @nested, ptr %variable)
  %closure = call ptr @llvm.adjust.trampoline(ptr %code)
  %result = call i32 %closure(i32 2)
  ret i32 %result
}
