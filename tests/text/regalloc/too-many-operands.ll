; RUN: -O0
; RUN: -O3
; EXIT: 1
; CHECK: inline assembly requires more registers than available
define void @crowded(i64 %a, i64 %b, i64 %c) {
  call void asm sideeffect "", "r,r,r,~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13}"(i64 %a, i64 %b, i64 %c)
  ret void
}
