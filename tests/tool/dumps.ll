; RUN: -O0 -filetype=null -j4 -print-before=atomic-expand -print-after=prologepilog
; CHECK: {{^}}*** IR Dump Before Expand Atomic instructions (atomic-expand) ***{{$}}
; CHECK-NEXT: define i32 @first(
; CHECK: {{^}}# *** IR Dump After Prologue/Epilogue Insertion & Frame Finalization (prologepilog) ***:{{$}}
; CHECK-NEXT: # Machine code for function first:
; CHECK: # End machine code for function first.
; CHECK: (atomic-expand)
; CHECK-NEXT: define void @second(

; RUN: -O3 -filetype=null -print-after-all -filter-print-funcs=second
; CHECK-NOT: first
; CHECK: After Module Verifier (verify)
; CHECK: (irtranslator)
; CHECK: (instruction-select)
; CHECK: (prologepilog)
; CHECK-NOT: first

; RUN: -print-after=prologepilogue
; EXIT: 1
; CHECK: error: there is no pass named 'prologepilogue'. Did you mean 'prologepilog'?

; RUN: -filetype=null -time-passes -stats
; CHECK: Statistics Collected
; CHECK: 1 atomic-expand - Atomic operations expanded
; CHECK: Pass execution timing report
; CHECK: Total Execution Time:
; CHECK: {{\d\.\d+ \( *\d+\.\d%\)}} Expand Atomic instructions
; CHECK: (100.0%) Total

define i32 @first(ptr %p) {
  %old = atomicrmw nand ptr %p, i32 1 seq_cst
  ret i32 %old
}

define void @second() {
  ret void
}
