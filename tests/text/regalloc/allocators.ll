; Where the register is lost only on a cold path, the allocators that do not split keep the value in its slot in the loop.
; RUN: -O3 -regalloc=basic -filetype=null -print-after=virtregrewriter
; RUN: -O3 -regalloc=pbqp -filetype=null -print-after=virtregrewriter
; CHECK-LABEL: function hints:
; CHECK-NOT: {{COPY|%stack}}
; CHECK: CALL_I
; CHECK-LABEL: function cold_call:
; CHECK: IMUL_R64_M64 {{.*}}%stack

; RUN: -O3 -regalloc=ion -filetype=null -print-after=ion
; CHECK-LABEL: function hints:
; CHECK-NOT: {{COPY|%stack}}
; CHECK: CALL_I
; CHECK-LABEL: function cold_call:
; CHECK: SPILL
; CHECK: IMUL_R64_R64

; RUN: -O3 -regalloc=basic -filetype=null -stats -print-after=ra-basic
; CHECK: Basic Register Allocator (regallocbasic)
; CHECK: 3 regallocbasic - functions allocated
; CHECK: regallocbasic - values spilled everywhere

; RUN: -O3 -regalloc=pbqp -filetype=null -stats -print-after=ra-pbqp
; CHECK: PBQP Register Allocator (regallocpbqp)
; CHECK: 3 regallocpbqp - functions allocated
; CHECK: regallocpbqp - nodes reduced by R0
; CHECK: regallocpbqp - nodes reduced by R1
; CHECK: regallocpbqp - nodes reduced by R2

; RUN: -O0 -regalloc=ion -filetype=null -stats
; RUN: -O3 -regalloc=ion -filetype=null -stats
; CHECK: 3 ion - functions allocated

; Beyond their caps they hand over, and say so.
; RUN: -O3 -regalloc=pbqp -filetype=null -stats -minimal-limits
; CHECK: regallocpbqp - functions left to the basic allocator

; RUN: -O3 -regalloc=ion -filetype=null -stats -minimal-limits
; CHECK: 3 ion - functions left to the fast allocator

declare void @take(i64)

define void @hints(i64 %x) {
  %y = xor i64 %x, 5
  call void @take(i64 %y)
  ret void
}

define i64 @cold_call(i64 %start, i64 %factor, i64 %end) {
entry:
  br label %loop
loop:
  %x = phi i64 [ %start, %entry ], [ %y, %latch ]
  %y = mul i64 %x, %factor
  %is_rare = icmp eq i64 %y, 77
  br i1 %is_rare, label %rare, label %latch, !prof !0
rare:
  call void asm sideeffect "", "~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"()
  br label %latch
latch:
  %is_done = icmp ugt i64 %y, %end
  br i1 %is_done, label %exit, label %loop
exit:
  ret i64 %y
}

define i64 @triangle(i64 %a, i64 %b, i64 %c) {
  %product = mul i64 %a, %b
  %result = xor i64 %product, %c
  ret i64 %result
}

!0 = !{!"branch_weights", i32 1, i32 2000}
