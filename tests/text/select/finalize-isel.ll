; RUN: -O2 -filetype=null -print-after=finalize-isel

; CHECK-LABEL: function known_zero:
; CHECK-NOT: MOV_R32_R32
; CHECK: End machine code
define i64 @known_zero(i32 %left, i32 %right) {
  %product = mul i32 %left, %right
  %wide = zext i32 %product to i64
  ret i64 %wide
}

; The upper half of an argument is undefined.
; CHECK-LABEL: function argument:
; CHECK: MOV_R32_R32
define i64 @argument(i32 %value) {
  %wide = zext i32 %value to i64
  ret i64 %wide
}

; CHECK-LABEL: function choice:
; CHECK: JCC
; CHECK: PHI
define double @choice(i1 %which, double %one, double %other) {
  %result = select i1 %which, double %one, double %other
  ret double %result
}
