; Constant expressions that yield vectors, in data and in code.
; EXIT: 37
@bytes = constant [4 x i8] [i8 10, i8 20, i8 30, i8 40]
@places = global <2 x ptr> getelementptr (i8, ptr @bytes, <2 x i64> <i64 1, i64 2>)

define i32 @main() {
  %place = load ptr, ptr getelementptr (ptr, ptr @places, i64 1)
  %thirty = load i8, ptr %place
  %seven = extractelement <2 x i8> shufflevector (<2 x i8> bitcast (i16 ptrtoint (ptr @bytes to i16) to <2 x i8>), <2 x i8> <i8 5, i8 7>, <2 x i32> <i32 0, i32 3>), i32 1
  %sum = add i8 %thirty, %seven
  %status = zext i8 %sum to i32
  ret i32 %status
}
