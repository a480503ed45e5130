; A variadic thunk hands on all that it was given, also the address of a result, even if it makes a call first.
; OUT: on the way
; OUT: 7 2.5

@message = private constant [11 x i8] c"on the way\00"
@format = private constant [8 x i8] c"%ld %g\0A\00"
declare i32 @puts(ptr)
declare i32 @printf(ptr, ...)

define void @make(ptr sret({ i64, double, i64 }) %result, i64 %whole, double %real) noinline {
  %first = insertvalue { i64, double, i64 } zeroinitializer, i64 %whole, 0
  %both = insertvalue { i64, double, i64 } %first, double %real, 1
  store { i64, double, i64 } %both, ptr %result
  ret void
}

define void @thunk(...) noinline "thunk" {
  call i32 @puts(ptr @message)
  musttail call void (...) @make(...)
  ret void
}

define i32 @main() {
  %result = alloca { i64, double, i64 }
  call void @thunk(ptr sret({ i64, double, i64 }) %result, i64 7, double 2.5)
  %both = load { i64, double, i64 }, ptr %result
  %whole = extractvalue { i64, double, i64 } %both, 0
  %real = extractvalue { i64, double, i64 } %both, 1
  call i32 (ptr, ...) @printf(ptr @format, i64 %whole, double %real)
  ret i32 0
}
