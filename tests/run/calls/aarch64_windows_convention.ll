; A function of the Windows convention keeps x18, which the functions that it calls need not.
; TARGET: aarch64
; EXIT: 42

define i64 @spoil(i64 %value) noinline {
  call void asm sideeffect "mov x18, 0", "~{x18}"()
  ret i64 %value
}

define win64cc i64 @keep(i64 %value) noinline {
  %same = tail call i64 @spoil(i64 %value)
  ret i64 %same
}

define i64 @main() {
  %sum = call i64 asm sideeffect "mov x18, 40; mov x0, 2; bl keep; add x0, x0, x18", "={x0},~{x18},~{lr},~{memory}"()
  ret i64 %sum
}
