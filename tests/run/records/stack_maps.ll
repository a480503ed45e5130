; Stack maps and patch points, as a run-time system uses them.
; ALLOCATORS: basic pbqp ion
; OUT: untouched: 10 37 136
; OUT: version 3, 4 functions, 1 constants, 4 records
; OUT: site 1: 5 fffffffe 3ff8000000000000 fe 1 1e *5 #-1 #12345678901234 #1 #0 5:ffffffffffffffff 7fffffffe:900000008
; OUT: 10
; OUT: site 2: 1 2 3 4 5 6 7 8 9 a b c d e f 10 11 12 13 14 15 16 17 18 19 1a 1b 1c 1d 1e 1f 20 21 22 23 24
; OUT: 37
; OUT: site 4: 6 7 3e8
; OUT: 1048
; OUT: site 3: 64 #7

module asm ".globl __LLVM_StackMaps"

declare void @llvm.experimental.stackmap(i64, i32, ...)
declare i64 @llvm.experimental.patchpoint.i64(i64, i32, ptr, i32, ...)
declare i64 @sum(i64, i64, i64, i64, i64, i64, i64, i64, i64)

define i64 @kinds(i64 %a, i32 %b, double %c) {
  %slot = alloca i64
  store i64 %a, ptr %slot
  %byte = trunc i32 %b to i8
  %bit = trunc i64 %a to i1
  %odd = trunc i32 %b to i5
  %low = zext i64 %a to i128
  %wide = or i128 %low, -18446744073709551616
  %vector = insertelement <4 x i32> <i32 0, i32 7, i32 8, i32 9>, i32 %b, i64 0
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 16, i64 %a, i32 %b, double %c, i8 %byte, i1 %bit,
    i5 %odd, ptr %slot, i32 -1, i64 12345678901234, i1 true, ptr null, i128 %wide, <4 x i32> %vector)
  %stored = load i64, ptr %slot
  %result = add i64 %stored, %a
  ret i64 %result
}

; More values than any target has registers.
define i64 @many(i64 %x) {
  %v1 = add i64 %x, 1
  %v2 = add i64 %x, 2
  %v3 = add i64 %x, 3
  %v4 = add i64 %x, 4
  %v5 = add i64 %x, 5
  %v6 = add i64 %x, 6
  %v7 = add i64 %x, 7
  %v8 = add i64 %x, 8
  %v9 = add i64 %x, 9
  %v10 = add i64 %x, 10
  %v11 = add i64 %x, 11
  %v12 = add i64 %x, 12
  %v13 = add i64 %x, 13
  %v14 = add i64 %x, 14
  %v15 = add i64 %x, 15
  %v16 = add i64 %x, 16
  %v17 = add i64 %x, 17
  %v18 = add i64 %x, 18
  %v19 = add i64 %x, 19
  %v20 = add i64 %x, 20
  %v21 = add i64 %x, 21
  %v22 = add i64 %x, 22
  %v23 = add i64 %x, 23
  %v24 = add i64 %x, 24
  %v25 = add i64 %x, 25
  %v26 = add i64 %x, 26
  %v27 = add i64 %x, 27
  %v28 = add i64 %x, 28
  %v29 = add i64 %x, 29
  %v30 = add i64 %x, 30
  %v31 = add i64 %x, 31
  %v32 = add i64 %x, 32
  %v33 = add i64 %x, 33
  %v34 = add i64 %x, 34
  %v35 = add i64 %x, 35
  %v36 = add i64 %x, 36
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 2, i32 16,
    i64 %v1, i64 %v2, i64 %v3, i64 %v4, i64 %v5, i64 %v6, i64 %v7, i64 %v8, i64 %v9, i64 %v10, i64 %v11, i64 %v12,
    i64 %v13, i64 %v14, i64 %v15, i64 %v16, i64 %v17, i64 %v18, i64 %v19, i64 %v20, i64 %v21, i64 %v22, i64 %v23, i64 %v24,
    i64 %v25, i64 %v26, i64 %v27, i64 %v28, i64 %v29, i64 %v30, i64 %v31, i64 %v32, i64 %v33, i64 %v34, i64 %v35, i64 %v36)
  %result = add i64 %v1, %v36
  ret i64 %result
}

define i64 @calling(i64 %x) {
  %result = call i64 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i64(i64 3, i32 16, ptr @sum, i32 9,
    i64 %x, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 %x, i32 7)
  ret i64 %result
}

define i64 @any_registers(i64 %a, i64 %b, i64 %c) {
  %product = call anyregcc i64 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i64(i64 4, i32 16, ptr null, i32 2,
    i64 %a, i64 7, i64 %c)
  %partial = add i64 %product, %c
  %result = add i64 %partial, %a
  ret i64 %result
}
