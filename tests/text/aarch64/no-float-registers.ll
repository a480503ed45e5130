; Without their registers, floats are refused, also when the code is verified.
; RUN: -march=aarch64 -mattr=-fp-armv8 -O0
; RUN: -march=aarch64 -mattr=-fp-armv8 -O3
; EXIT: 1
; CHECK: error: in function 'sum': the instruction {{.*}} needs the target feature 'fp-armv8'
define void @copy(ptr %to, ptr %from) {
  call void @llvm.memcpy(ptr %to, ptr %from, i64 64, i1 false)
  %lanes = load <4 x i32>, ptr %from
  %twice = add <4 x i32> %lanes, %lanes
  store <4 x i32> %twice, ptr %to
  ret void
}

define void @sum(ptr %p) {
  %x = load float, ptr %p
  %y = fadd float %x, %x
  store float %y, ptr %p
  ret void
}
