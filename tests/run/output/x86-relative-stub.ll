; A table holds the distance from its start to a function of another object, as relative virtual tables do.
; TARGET: x86_64
; OUT: reached
@text = private constant [8 x i8] c"reached\00"
@table = internal constant [2 x i32] [
  i32 0,
  i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @puts to i64), i64 ptrtoint (ptr @table to i64)) to i32)
]
declare i32 @puts(ptr)

define i32 @main() {
  %distance = load volatile i32, ptr getelementptr (i32, ptr @table, i64 1)
  %function = getelementptr i8, ptr @table, i32 %distance
  call i32 %function(ptr @text)
  ret i32 0
}
