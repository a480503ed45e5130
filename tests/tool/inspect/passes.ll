; RUN: llc-rs --list-passes -mtriple=x86_64
; CHECK: atomic-expand -O0 to -O3 Expand Atomic instructions
; CHECK: machine-cse -O1 to -O3
; CHECK: greedy -regalloc=greedy Greedy Register Allocator (also ra-greedy
; CHECK: print<machine-loops> -run-pass

; RUN: -filetype=null -debug-pass=Structure -disable-pass=machine-cse,machine-sink
; CHECK: Pass Arguments: -verify
; CHECK-NOT: machine-cse
; CHECK: FunctionPass Manager
; CHECK-NOT: Machine code sinking
; CHECK: Greedy Register Allocator

; RUN: -O3
; CHECK: addl (%rdi),
; RUN: -O3 -disable-pass=peephole-opt
; RUN: -O3 -opt-bisect-limit=0 2>/dev/null
; CHECK: movl (%rdi),

; RUN: -disable-pass=legalizer
; EXIT: 1
; CHECK: the pass 'legalizer' cannot be disabled

; RUN: -disable-pass=machinecse
; EXIT: 1
; CHECK: Did you mean 'machine-cse'?

; RUN: -filetype=null -j4 -opt-bisect-limit=2
; CHECK: BISECT: running pass (1) {{[a-z-]+}} on function (first)
; CHECK-NEXT: BISECT: running pass (2)
; CHECK-NEXT: BISECT: NOT running pass (3)
; CHECK-NOT: greedy
; CHECK: on function (second)

; RUN: -filetype=null -print-changed -filter-print-funcs=first
; CHECK: *** IR Dump At Start on first ***
; CHECK: *** IR Dump After Module Verifier (verify) on first omitted because no change ***
; CHECK: *** IR Dump After IRTranslator (irtranslator) on first ***
; CHECK-NEXT: # Machine code for function first
; CHECK-NOT: second

; RUN: -filetype=null -print-changed=diff-quiet
; CHECK-NOT: omitted
; CHECK: *** IR Dump After Peephole Optimizations (peephole-opt) on first ***
; CHECK-NEXT: {{^ }}# Machine code for function first
; CHECK: {{^-.*}}MOV_R32_M32
; CHECK: {{^\+.*}}ADD_R32_M32

; RUN: -filetype=null -print-module-scope -print-after=stack-protector -filter-print-funcs=second
; CHECK: *** IR Dump After Insert stack protectors (stack-protector) *** (function: second)
; CHECK: define i32 @first(
; CHECK: call void @__stack_chk_fail()
; CHECK: declare void @__stack_chk_fail()

; RUN: -filetype=null -pass-remarks='^peep' -pass-remarks-analysis='peep|prolog'
; CHECK: remark: <unknown>:0:0: peephole-opt changed function 'first' from {{\d}} to {{\d}} instructions
; CHECK-NEXT: remark: <unknown>:0:0: loads folded: 1 in function 'first'
; CHECK: remark: <unknown>:0:0: {{[1-9]\d*}} stack bytes in function 'second'

; RUN: -O0 -filetype=null -pass-remarks-output=remarks.yaml -pass-remarks-filter=prolog && cat remarks.yaml
; CHECK: --- !Analysis
; CHECK-NEXT: Pass: prologepilog
; CHECK-NEXT: Name: StackSize
; CHECK-NEXT: Function: 'first'
; CHECK-NEXT: Args:
; CHECK-NEXT: - NumStackBytes: '{{\d+}}'
; CHECK-NEXT: - String: ' stack bytes in function '''

; RUN: -filetype=null -pass-remarks-missed=regalloc
; CHECK: 1 spills 1 reloads {{\d}} copies generated in function 'third/part'

; RUN: -pass-remarks='('
; EXIT: 1
; CHECK: is no regular expression

; RUN: -filetype=null -dot-machine-cfg -dot-mcfg-only -mcfg-func-name=third -mcfg-dot-filename-prefix=g && cat g.*
; CHECK: Writing 'g.thirdpart-2.dot'...
; CHECK-NEXT: digraph "Machine CFG for 'third/part' function" {
; CHECK: bb0 [label="bb.0\l"];

; Watching changes nothing.
; SETUP: llc-rs %s -o plain.s
; RUN: llc-rs %s -o watched.s -print-changed -dump-html=a.html -pass-remarks=. -opt-bisect-limit=-1 && cmp plain.s watched.s
; CHECK: BISECT: running

define i32 @first(ptr %p, i32 %x) {
  %y = load i32, ptr %p
  %sum = add i32 %x, %y
  ret i32 %sum
}

define void @second() sspreq {
  ret void
}

define double @"third/part"(double %x) {
  call void @second()
  ret double %x
}
