; Every allocator copes with values of all kinds, and with more arguments than the usual conventions have registers.
; SETUP: cp %s x86_64.ll && sed s/x86_fp80/fp128/g %s > aarch64.ll
; RUN: for target in x86_64 aarch64; do for allocator in fast basic greedy pbqp ion; do llc-rs $target.ll -mtriple=$target -regalloc=$allocator -verify-machineinstrs -o - | grep -c '^__LLVM_StackMaps:' || exit; done; done | wc -l
; CHECK: 10

; RUN: sed 's/i32 3, double 2.0/i32 3, i128 2/' %s | llc-rs -mtriple=x86_64
; EXIT: 1
; CHECK: 'i128' as an argument or the result of 'anyregcc' is not supported

declare void @llvm.experimental.stackmap(i64, i32, ...)
declare double @llvm.experimental.patchpoint.f64(i64, i32, ptr, i32, ...)
declare i1 @llvm.experimental.patchpoint.i1(i64, i32, ptr, i32, ...)

define x86_fp80 @kinds(x86_fp80 %long, half %half, <3 x i8> %odd, { i32, double } %pair, <8 x float> %wide, i200 %big) {
  %aligned = alloca i8, align 64
  %twice = fadd x86_fp80 %long, %long
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, x86_fp80 %twice, half %half, <3 x i8> %odd,
    { i32, double } %pair, <8 x float> %wide, i200 %big, double undef, <4 x i32> zeroinitializer, ptr %aligned)
  call anyregcc double (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.f64(i64 2, i32 16, ptr null,
    i32 3, double 2.0, ptr %aligned, i1 true, x86_fp80 %twice)
  %result = fadd x86_fp80 %twice, %long
  ret x86_fp80 %result
}

; The first argument is named twice, and lives on.
define i64 @crowded(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %j, i64 %k, i64 %l, i64 %m) {
  call anyregcc double (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.f64(i64 3, i32 16, ptr null, i32 13,
    i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %j, i64 %k, i64 %l, i64 %m, i64 %a)
  ret i64 %a
}

define i1 @truth() {
  %result = call anyregcc i1 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i1(i64 4, i32 16, ptr null, i32 0)
  ret i1 %result
}
