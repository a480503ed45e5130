; REQUIRES: llvm-xray-22
; SETUP: llc-rs %s -mtriple=x86_64 -verify-machineinstrs -filetype=obj -o a.o && cc -shared -nostdlib a.o -o a.so
; RUN: llvm-xray-22 extract --symbolize a.so
; CHECK: kind: function-enter, always-instrument: true, function-name: always, version: 2
; CHECK-NEXT: kind: function-exit, always-instrument: true, function-name: always
; CHECK-NEXT: kind: function-enter, always-instrument: false, function-name: large
; CHECK-NEXT: kind: function-exit, always-instrument: false, function-name: large
; CHECK-NEXT: kind: function-enter, always-instrument: false, function-name: looping
; CHECK-NEXT: kind: function-exit, always-instrument: true, function-name: only_exit
; CHECK-NEXT: kind: function-enter, always-instrument: true, function-name: only_entry
; CHECK-NEXT: kind: tail-exit, always-instrument: true, function-name: popping
; CHECK-NEXT: ...

; RUN: -xray-function-index=false
; RUN: -xray-function-index=false -mtriple=aarch64
; CHECK: .section xray_instr_map,"ao",@progbits,always
; CHECK-NOT: xray_fn_idx

; RUN: sed 's/threshold"="1"/threshold"="one"/' %s | llc-rs -mtriple=x86_64
; EXIT: 1
; CHECK: the attribute 'xray-instruction-threshold' needs a number

define void @always() "function-instrument"="xray-always" {
  ret void
}

define void @never() "function-instrument"="xray-never" "xray-instruction-threshold"="0" {
  ret void
}

define void @large() "xray-instruction-threshold"="1" {
  ret void
}

define void @small() "xray-instruction-threshold"="2" {
  ret void
}

define void @looping() "xray-instruction-threshold"="200" {
  br label %loop
loop:
  br label %loop
}

define void @ignored_loop() "xray-instruction-threshold"="200" "xray-ignore-loops" {
  br label %loop
loop:
  br label %loop
}

define void @only_exit() "function-instrument"="xray-always" "xray-skip-entry" {
  ret void
}

define void @only_entry() "function-instrument"="xray-always" "xray-skip-exit" {
  ret void
}

define tailcc void @popping(i64, i64, i64, i64, i64, i64, i64) "function-instrument"="xray-always" "xray-skip-entry" {
  ret void
}
