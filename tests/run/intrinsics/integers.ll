; The intrinsics on integers, with operands that are not known when compiling.

@format = private constant [4 x i8] c"%d\0A\00"
@pair = private constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)

define void @print(i32 %value) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

define void @print_checked({ i32, i1 } %result) {
  %value = extractvalue { i32, i1 } %result, 0
  %overflowed = extractvalue { i32, i1 } %result, 1
  %flag = zext i1 %overflowed to i32
  call i32 (ptr, ...) @printf(ptr @pair, i32 %value, i32 %flag)
  ret void
}

define void @all(i32 %a, i32 %b, i32 %n) noinline {
  %abs = call i32 @llvm.abs(i32 %a, i1 false)
  ; OUT: 2131750348
  call void @print(i32 %abs)
  %smin = call i32 @llvm.smin(i32 %a, i32 %b)
  ; OUT: -2131750348
  call void @print(i32 %smin)
  %smax = call i32 @llvm.smax(i32 %a, i32 %b)
  ; OUT: 2147483392
  call void @print(i32 %smax)
  %umin = call i32 @llvm.umin(i32 %a, i32 %b)
  ; OUT: 2147483392
  call void @print(i32 %umin)
  %umax = call i32 @llvm.umax(i32 %a, i32 %b)
  ; OUT: -2131750348
  call void @print(i32 %umax)
  %scmp = call i32 @llvm.scmp(i32 %a, i32 %b)
  ; OUT: -1
  call void @print(i32 %scmp)
  %ucmp = call i32 @llvm.ucmp(i32 %a, i32 %b)
  ; OUT: 1
  call void @print(i32 %ucmp)
  %bswap = call i32 @llvm.bswap(i32 %a)
  ; OUT: 873656448
  call void @print(i32 %bswap)
  %bitreverse = call i32 @llvm.bitreverse(i32 %a)
  ; OUT: 742919937
  call void @print(i32 %bitreverse)
  %ctpop = call i32 @llvm.ctpop(i32 %a)
  ; OUT: 10
  call void @print(i32 %ctpop)
  %ctlz = call i32 @llvm.ctlz(i32 %b, i1 false)
  ; OUT: 1
  call void @print(i32 %ctlz)
  %cttz = call i32 @llvm.cttz(i32 %b, i1 false)
  ; OUT: 8
  call void @print(i32 %cttz)
  %fshl = call i32 @llvm.fshl(i32 %a, i32 %b, i32 %n)
  ; OUT: 251732807
  call void @print(i32 %fshl)
  %fshr = call i32 @llvm.fshr(i32 %a, i32 %b, i32 %n)
  ; OUT: 1207959536
  call void @print(i32 %fshr)
  %sadd.sat = call i32 @llvm.sadd.sat(i32 %b, i32 %b)
  ; OUT: 2147483647
  call void @print(i32 %sadd.sat)
  %uadd.sat = call i32 @llvm.uadd.sat(i32 %a, i32 %b)
  ; OUT: -1
  call void @print(i32 %uadd.sat)
  %ssub.sat = call i32 @llvm.ssub.sat(i32 %a, i32 %b)
  ; OUT: -2147483648
  call void @print(i32 %ssub.sat)
  %usub.sat = call i32 @llvm.usub.sat(i32 %b, i32 %a)
  ; OUT: 0
  call void @print(i32 %usub.sat)
  %sshl.sat = call i32 @llvm.sshl.sat(i32 %a, i32 %n)
  ; OUT: -2147483648
  call void @print(i32 %sshl.sat)
  %ushl.sat = call i32 @llvm.ushl.sat(i32 %n, i32 %n)
  ; OUT: 64
  call void @print(i32 %ushl.sat)
  %sadd = call { i32, i1 } @llvm.sadd.with.overflow(i32 %a, i32 %b)
  ; OUT: 15733044 0
  call void @print_checked({ i32, i1 } %sadd)
  %uadd = call { i32, i1 } @llvm.uadd.with.overflow(i32 %a, i32 %b)
  ; OUT: 15733044 1
  call void @print_checked({ i32, i1 } %uadd)
  %ssub = call { i32, i1 } @llvm.ssub.with.overflow(i32 %a, i32 %b)
  ; OUT: 15733556 1
  call void @print_checked({ i32, i1 } %ssub)
  %usub = call { i32, i1 } @llvm.usub.with.overflow(i32 %a, i32 %b)
  ; OUT: 15733556 0
  call void @print_checked({ i32, i1 } %usub)
  %smul = call { i32, i1 } @llvm.smul.with.overflow(i32 %a, i32 %b)
  ; OUT: 267242496 1
  call void @print_checked({ i32, i1 } %smul)
  %umul = call { i32, i1 } @llvm.umul.with.overflow(i32 %a, i32 %b)
  ; OUT: 267242496 1
  call void @print_checked({ i32, i1 } %umul)
  ret void
}

define i32 @main() {
  call void @all(i32 u0x80F01234, i32 u0x7FFFFF00, i32 4)
  ret i32 0
}
