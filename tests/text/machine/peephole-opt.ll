; RUN: -O3

@one = dso_local global i32 0
@other = dso_local global i32 0

; CHECK-LABEL: past_another_variable:
; CHECK: imull one
define i32 @past_another_variable(i32 %factor) {
  %value = load i32, ptr @one
  store i32 0, ptr @other
  %product = mul i32 %value, %factor
  ret i32 %product
}

; CHECK-LABEL: past_any_store:
; CHECK: movl one
; CHECK: movl $0, (%rsi)
; CHECK: imull %
define i32 @past_any_store(i32 %factor, ptr %place) {
  %value = load i32, ptr @one
  store i32 0, ptr %place
  %product = mul i32 %value, %factor
  ret i32 %product
}
