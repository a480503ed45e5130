; A thunk hands on whole ymm registers, whatever it does in between.
; TARGET: x86_64
; REQUIRES: cpu:avx2
; FLAGS: -mattr=+avx2
; OUT: 4 8
@format = constant [7 x i8] c"%d %d\0A\00"
@scratch = global <8 x i32> splat (i32 1)

declare i32 @printf(ptr, ...)

define void @show(ptr %self, <8 x i32> %lanes) noinline {
  %low = extractelement <8 x i32> %lanes, i32 3
  %high = extractelement <8 x i32> %lanes, i32 7
  call i32 (ptr, ...) @printf(ptr @format, i32 %low, i32 %high)
  ret void
}

define void @thunk(ptr %callee, ...) noinline "thunk" {
  %old = load volatile <8 x i32>, ptr @scratch
  %new = add <8 x i32> %old, %old
  store volatile <8 x i32> %new, ptr @scratch
  musttail call void (ptr, ...) %callee(ptr %callee, ...)
  ret void
}

define i32 @main() {
  call void @thunk(ptr @show, <8 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8>)
  ret i32 0
}
