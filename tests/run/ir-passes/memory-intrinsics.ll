; OUT: ***********lmnopqrstuvwxyz
; OUT: ***********lmnopqrstuvwxyz
; OUT: abcdefghijklmnopqrstuvwxyz
; OUT: abcabcdefghijklmnopqrswxyz
; OUT: abcdefghijklmnopqrsqrswxyz

@letters = private constant [27 x i8] c"abcdefghijklmnopqrstuvwxyz\00"
@text = global [27 x i8] c"abcdefghijklmnopqrstuvwxyz\00"
@table = private constant [2 x i32] [i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @letters to i64), i64 ptrtoint (ptr @table to i64)) to i32)]
declare i32 @puts(ptr)

define void @edit(i64 %eleven, i64 %zero, i32 %nineteen) noinline {
  call void @llvm.memset.inline.p0.i64(ptr @text, i8 42, i64 %eleven, i1 false)
  call i32 @puts(ptr @text)
  %letters = call ptr @llvm.load.relative.i32(ptr @table, i32 4)
  call void @llvm.memcpy.inline.p0.p0.i64(ptr @text, ptr %letters, i64 %zero, i1 false)
  call i32 @puts(ptr @text)
  call void @llvm.memcpy.inline.p0.p0.i64(ptr @text, ptr %letters, i64 %eleven, i1 false)
  call i32 @puts(ptr @text)

  %start = addrspacecast ptr @text to ptr addrspace(1)
  %later = getelementptr i8, ptr addrspace(1) %start, i64 3
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %later, ptr addrspace(1) %start, i32 %nineteen, i1 false)
  call i32 @puts(ptr @text)
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %start, ptr addrspace(1) %later, i32 %nineteen, i1 false)
  call i32 @puts(ptr @text)
  ret void
}

define i32 @main() {
  call void @edit(i64 11, i64 0, i32 19)
  ret i32 0
}
