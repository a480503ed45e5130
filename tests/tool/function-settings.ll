; A function's processor beats -mcpu, and its frame-pointer attribute beats the flag.
; RUN: -mcpu=haswell -frame-pointer=all
; CHECK-LABEL: plain:
; CHECK: pushq %rbp
; CHECK: popcnt
; CHECK-LABEL: particular:
; CHECK-NOT: %rbp
; CHECK-NOT: popcnt
; CHECK-LABEL: unoptimized:

; -mattr beats the function's features.
; RUN: -mattr=popcnt
; CHECK-LABEL: particular:
; CHECK: popcnt

; An optnone function is compiled as at -O0.
; RUN: -O3 -filetype=null -print-after=machine-cse
; CHECK: Machine code for function plain
; CHECK-NOT: function unoptimized

define i32 @plain(i32 %x) {
  %count = call i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %count
}

define i32 @particular(i32 %x) "target-cpu"="x86-64" "target-features"="-popcnt" "frame-pointer"="none" {
  %count = call i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %count
}

define void @unoptimized() noinline optnone {
  ret void
}
