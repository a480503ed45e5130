; RUN: -O3 -filetype=null -print-after=virtregrewriter

declare void @other()
declare void @take(i64)

; Arguments and results stay in the registers that they come and go in.
; CHECK-LABEL: function hints:
; CHECK-NOT: COPY
; CHECK: CALL_I
define void @hints(i64 %x) {
  %y = xor i64 %x, 5
  call void @take(i64 %y)
  ret void
}

; With no register left across the cold call, values are spilled around it and not in the loop.
; CHECK-LABEL: function cold_call:
; CHECK: IMUL_R64_R64
; CHECK-NOT: %stack
; CHECK: JCC
; CHECK: RELOAD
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

; A value that is loaded twice is stored once, and the instructions that read it take the slot.
; CHECK-LABEL: function one_store:
; CHECK: SPILL
; CHECK-NOT: {{SPILL|RELOAD}}
; CHECK: ADDSD_X_M64
; CHECK-NOT: {{SPILL|RELOAD}}
; CHECK: MULSD_X_M64
define double @one_store(double %x) {
  %a = call double @give()
  %b = fadd double %a, %x
  %c = call double @change(double %b)
  %d = fmul double %c, %x
  ret double %d
}
declare double @give()
declare double @change(double)

; A constant that lives across calls is loaded from the pool again, and never spilled.
; CHECK-LABEL: function constant:
; CHECK-NOT: SPILL
; CHECK: End machine code
define void @constant(i1 %again) {
entry:
  br label %loop
loop:
  %a = call double @give()
  %b = fdiv double 3.0, %a
  call double @change(double %b)
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 2000}
