; LLVM's reader takes the section, from an object and from assembly text alike.
; REQUIRES: llvm-readobj-22 llvm-mc-22
; RUN: llc-rs %s -mtriple=x86_64 -verify-machineinstrs -filetype=obj -o a.o && llvm-readobj-22 --stackmap a.o
; RUN: llc-rs %s -mtriple=x86_64 -o - | llvm-mc-22 -triple=x86_64 -filetype=obj -o b.o && llvm-readobj-22 --stackmap b.o
; CHECK: LLVM StackMap Version: 3
; CHECK-NEXT: Num Functions: 2
; CHECK-NEXT: stack size: 24, callsite record count: 2
; CHECK-NEXT: stack size: 18446744073709551615, callsite record count: 1
; CHECK-NEXT: Num Constants: 1
; CHECK-NEXT: #1: 4294967296
; CHECK: Record ID: 1, instruction offset: 8
; CHECK-NEXT: 5 locations:
; CHECK-NEXT: Register R#5, size: 8
; CHECK-NEXT: Direct R#6 + -{{\d+}}, size: 8
; CHECK-NEXT: Constant 3, size: 8
; CHECK-NEXT: ConstantIndex #0 (4294967296), size: 8
; CHECK-NEXT: ConstantIndex #0 (4294967296), size: 8
; CHECK-NEXT: 0 live-outs
; CHECK: Record ID: 2, instruction offset: 16
; CHECK-NEXT: 2 locations:
; CHECK-NEXT: Register R#0, size: 8
; CHECK-NEXT: Register R#5, size: 8
; CHECK-NEXT: live-outs: [ R#0 (8-bytes) R#3 (8-bytes) R#6 (8-bytes) R#7 (8-bytes) R#12 (8-bytes)
; CHECK: Record ID: 3
; CHECK-NEXT: 1 locations:
; CHECK-NEXT: Indirect [R#6 + -{{\d+}}], size: 8

; RUN: llc-rs %s -mtriple=x86_64 -enable-patchpoint-liveness=false -filetype=obj -o a.o && llvm-readobj-22 --stackmap a.o
; CHECK-NOT: live-outs: [ R#

; RUN: -O2
; CHECK-LABEL: dynamic:
; CHECK: movabsq $78187493530, %r11
; CHECK-NEXT: callq *%r11
; CHECK: .section .llvm_stackmaps,"a",@progbits

; RUN: -O2 -mtriple=aarch64 -relocation-model=pic
; CHECK-LABEL: dynamic:
; CHECK: movk x16, #{{(0x789a|30874)}}
; CHECK-NEXT: blr x16
; CHECK-NEXT: nop
; CHECK-NOT: nop
; CHECK: .section .llvm_stackmaps,"aw",@progbits

; RUN: sed 's/i64 3, i32 20/i64 3, i32 12/' %s | llc-rs -mtriple=x86_64
; EXIT: 1
; CHECK: the size of the stack map or patch point 3 must be at least 13

; RUN: sed 's/i64 1, i32 8/i64 1, i32 6/' %s | llc-rs -mtriple=aarch64
; EXIT: 1
; CHECK: must be a multiple of 4

; RUN: sed 's/ptr null, i32 1/ptr null, i32 2/' %s | llc-rs -mtriple=x86_64
; EXIT: 1
; CHECK: the patch point has fewer arguments than it states

; RUN: sed 's/ptr null, i32 1/ptr %''slot, i32 1/' %s | llc-rs -mtriple=x86_64
; EXIT: 1
; CHECK: the callee of a patch point must be a number, a symbol or null

declare void @llvm.experimental.stackmap(i64, i32, ...)
declare i64 @llvm.experimental.patchpoint.i64(i64, i32, ptr, i32, ...)
declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)

define i64 @fixed(i64 %x) {
  %slot = alloca i64
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 8, i64 %x, ptr %slot, i8 3, i64 4294967296, i64 4294967296)
  %result = call anyregcc i64 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i64(i64 2, i32 4, ptr null, i32 1, i64 %x)
  ret i64 %result
}

define void @without_any() {
  ret void
}

define void @dynamic(i64 %size) {
  %buffer = alloca i8, i64 %size
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 3, i32 20, ptr inttoptr (i64 78187493530 to ptr), i32 0, ptr %buffer)
  ret void
}
