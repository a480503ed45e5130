; The floating-point environment, atomic transfers, and the place of dynamic objects.
declare void @print(<4 x i32>)
declare void @print_number(i64)
@memory = global <4 x i32> <i32 5, i32 6, i32 7, i32 8>

define void @take_many([12 x i64] %words) noinline {
  ret void
}

define void @test(i64 %eight) noinline {
  %environment = call i256 @llvm.get.fpenv.i256()
  call void @llvm.set.rounding(i32 2)
  %upward = call i32 @llvm.get.rounding()
  %upward.shown = sext i32 %upward to i64
  call void @print_number(i64 %upward.shown)
; OUT: 2
  %mode = call i64 @llvm.get.fpmode.i64()
  call void @llvm.set.fpenv.i256(i256 %environment)
  %nearest = call i32 @llvm.get.rounding()
  %nearest.shown = sext i32 %nearest to i64
  call void @print_number(i64 %nearest.shown)
; OUT: 1
  call void @llvm.set.fpmode.i64(i64 %mode)
  %again = call i32 @llvm.get.rounding()
  %again.shown = sext i32 %again to i64
  call void @print_number(i64 %again.shown)
; OUT: 2
  call void @llvm.reset.fpenv()
  %reset = call i32 @llvm.get.rounding()
  %reset.shown = sext i32 %reset to i64
  call void @print_number(i64 %reset.shown)
; OUT: 1
  %second = getelementptr i32, ptr @memory, i32 1
  call void @llvm.memmove.element.unordered.atomic.p0.p0.i64(ptr align 4 %second, ptr align 4 @memory, i64 %eight, i32 4)
  %moved = load <4 x i32>, ptr @memory
  call void @print(<4 x i32> %moved)
; OUT: 5 5 6 8
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 2 @memory, i8 -1, i64 %eight, i32 2)
  %filled = load <4 x i32>, ptr @memory
  call void @print(<4 x i32> %filled)
; OUT: -1 -1 6 8
  %object = alloca i128, i64 %eight
  %top = call ptr @llvm.stacksave.p0()
  %offset = call i64 @llvm.get.dynamic.area.offset.i64()
  %found = getelementptr i8, ptr %top, i64 %offset
  %is_same = icmp eq ptr %found, %object
  %same = zext i1 %is_same to i64
  call void @print_number(i64 %same)
; OUT: 1
  call void @take_many([12 x i64] zeroinitializer)
  ret void
}

define i32 @main() {
  call void @test(i64 8)
  ret i32 0
}
