; The processor that runs the compiler decides which instructions are used.
; REQUIRES: cpu:avx2
; RUN: -mcpu=native
; CHECK: vpaddd %ymm
define <8 x i32> @sum(<8 x i32> %left, <8 x i32> %right) {
  %sum = add <8 x i32> %left, %right
  ret <8 x i32> %sum
}
