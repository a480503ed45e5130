; In a frame of 5 GiB, some slots are beyond the reach of any displacement.
; OUT: 1 2 3 4

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"

declare i32 @printf(ptr, ...)
declare void @run_on_huge_stack(ptr)

define internal void @set(ptr %place, i32 %value) noinline {
  store i32 %value, ptr %place
  ret void
}

define internal void @huge() {
  %small = alloca i32
  %first = alloca [2500000000 x i8], align 4
  %second = alloca [2500000000 x i8], align 4
  %third = alloca [400000000 x i8], align 4
  %middle = getelementptr i8, ptr %second, i64 100000000
  call void @set(ptr %small, i32 1)
  call void @set(ptr %first, i32 2)
  store volatile i32 3, ptr %middle
  call void @set(ptr %second, i32 0)
  call void @set(ptr %third, i32 4)
  %a = load volatile i32, ptr %small
  %b = load volatile i32, ptr %first
  %c = load volatile i32, ptr %middle
  %d = load volatile i32, ptr %third
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define i32 @main() {
  call void @run_on_huge_stack(ptr @huge)
  ret i32 0
}
