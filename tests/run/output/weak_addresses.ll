; A weak symbol that nothing defines is null, even if it is dso_local. One that a shared library defines has the same
; address in code as in an initializer.
; OUT: 0 0 1 12

@absent = extern_weak dso_local global i32
@table = global ptr @atoi
@format = private constant [15 x i8] c"%ld %ld %d %d\0A\00"
@number = private constant [3 x i8] c"12\00"

declare extern_weak dso_local void @nowhere()
declare extern_weak i32 @atoi(ptr)
declare i32 @printf(ptr, ...)

define i32 @main() {
  %stored = load volatile ptr, ptr @table
  %is_same = icmp eq ptr %stored, @atoi
  %same = zext i1 %is_same to i32
  %value = call i32 @atoi(ptr @number)
  call i32 (ptr, ...) @printf(ptr @format, ptr @absent, ptr @nowhere, i32 %same, i32 %value)
  ret i32 0
}
