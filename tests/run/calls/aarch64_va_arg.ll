; Each kind of argument is read until its registers run out, and then from the stack.
; TARGET: aarch64
; OUT: 1 2.5 3 4 5.5
; OUT: 6 7.5 8 9 10.5
; OUT: 11 12.5 13 14 15.5
@format = private constant [19 x i8] c"%d %g %ld %ld %Lg\0A\00"
declare i32 @printf(ptr, ...)

define void @print_group(ptr %list) noinline {
  %small = va_arg ptr %list, i32
  %real = va_arg ptr %list, double
  %wide = va_arg ptr %list, i128
  %extended = va_arg ptr %list, fp128
  %low = trunc i128 %wide to i64
  %upper = lshr i128 %wide, 64
  %high = trunc i128 %upper to i64
  call i32 (ptr, ...) @printf(ptr @format, i32 %small, double %real, i64 %high, i64 %low, fp128 %extended)
  ret void
}

define void @print_all([6 x double] %named, i32 %also, ...) noinline {
  %list = alloca [4 x ptr]
  %copy = alloca [4 x ptr]
  call void @llvm.va_start.p0(ptr %list)
  call void @print_group(ptr %list)
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  call void @print_group(ptr %copy)
  call void @print_group(ptr %copy)
  ret void
}

define i32 @main() {
  call void ([6 x double], i32, ...) @print_all([6 x double] zeroinitializer, i32 0,
    i32 1, double 2.5, i128 u0x30000000000000004, fp128 0xL00000000000000004001600000000000,
    i32 6, double 7.5, i128 u0x80000000000000009, fp128 0xL00000000000000004002500000000000,
    i32 11, double 12.5, i128 u0xD000000000000000E, fp128 0xL00000000000000004002F00000000000)
  ret i32 0
}
